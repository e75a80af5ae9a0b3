// The picture on which a check's region is marked follows the side that is chosen.

const { side } = document.querySelector("main form").elements;
const surface = document.querySelector("[data-region]");

function showSide() {
  const specimen = document.querySelector(`[data-specimen="${side.value}"]`)?.dataset;
  surface.closest("div").hidden = !specimen;
  if (!specimen) return;
  surface.querySelector("image").setAttribute("href", specimen.url);
  surface.viewBox.baseVal.height = specimen.depth;
}
side.addEventListener("change", showSide);
showSide();
