// The pages that show many samples: ticking all, printing, and choosing a chart's overlay.

document.querySelector("[data-tick-all]")?.addEventListener("change", ({ target }) => {
  for (const box of target.form.querySelectorAll("[name=samples]")) box.checked = target.checked;
});

document.querySelector("[data-print]")?.addEventListener("click", () => print());

for (const row of document.querySelectorAll("form.chart-row")) {
  row.addEventListener("change", () => {
    row.querySelector(".overlaid").src = `${row.action}?${new URLSearchParams(new FormData(row))}`;
  });
}
