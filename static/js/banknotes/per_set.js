// Shows what belongs to the chosen reference set, and starts a region where that set's notes have theirs.

const choice = document.querySelector("select[name=reference]");

function show(keepEntries) {
  for (const part of document.querySelectorAll("[data-set]")) {
    const { set, ...region } = part.dataset;
    part.hidden = part.disabled = set !== choice.value;
    if (part.hidden) continue;
    for (const [side, pixels] of Object.entries(region)) {
      const input = choice.form.elements[side];
      if (!(keepEntries && input.value)) input.value = pixels;
      input.dispatchEvent(new Event("input"));
    }
  }
}

if (choice) {
  choice.addEventListener("change", () => show(false));
  show(true);
}
