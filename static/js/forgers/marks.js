// A check is reproduced, failed or neither: ticking one box clears the other.

document.querySelector("[data-marks]").addEventListener("change", ({ target }) => {
  for (const box of target.closest("tr").querySelectorAll("input")) if (box !== target) box.checked = false;
});
