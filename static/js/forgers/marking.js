// Dragging a check's region on the specimen. The form's fields hold the truth, in per cent.

const pictures = document.querySelectorAll(".marking");
const { elements } = document.querySelector("main form");
const MEASURES = ["left", "top", "width", "height"];

function draw() {
  for (const picture of pictures) {
    const box = picture.querySelector("span");
    box.hidden = picture.dataset.side !== elements.side.value;
    for (const measure of MEASURES) box.style[measure] = `${elements[measure].value}%`;
  }
}

function pointOf(event, picture) {
  const { left, top, width, height } = picture.getBoundingClientRect();
  const percent = (share) => Math.round(1000 * Math.min(Math.max(share, 0), 1)) / 10;
  return { x: percent((event.clientX - left) / width), y: percent((event.clientY - top) / height) };
}

for (const picture of pictures) {
  let start;
  picture.addEventListener("pointerdown", (event) => {
    picture.setPointerCapture(event.pointerId);
    start = pointOf(event, picture);
  });
  picture.addEventListener("pointermove", (event) => {
    if (!picture.hasPointerCapture(event.pointerId)) return;
    const end = pointOf(event, picture);
    const box = [Math.min(start.x, end.x), Math.min(start.y, end.y), Math.abs(end.x - start.x), Math.abs(end.y - start.y)];
    if (Math.min(box[2], box[3]) < 0.5) return;
    elements.side.value = picture.dataset.side;
    MEASURES.forEach((measure, place) => (elements[measure].value = box[place].toFixed(1)));
    draw();
  });
}
addEventListener("input", draw);
draw();
