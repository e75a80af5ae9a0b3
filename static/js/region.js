// Marking a rectangle on a picture, by pointer or keyboard. It fills in four inputs, which can be typed in too.
// The markup is templates/documents/region.html.

const SIDES = ["x", "y", "width", "height"];
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const SLIP = 4; // Screen pixels that a click may move without becoming a drag.
const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

function markRegion(surface) {
  const frame = surface.querySelector("rect");
  const page = surface.viewBox.baseVal;
  const inputs = SIDES.map((side) => surface.closest("form").elements[side]);
  const read = () => inputs.map((input) => Math.max(Number(input.value) || 0, 0));
  const draw = () => read().forEach((value, index) => frame.setAttribute(SIDES[index], value));

  function write(x, y, width, height) {
    width = clamp(Math.round(width), 1, page.width);
    height = clamp(Math.round(height), 1, page.height);
    const corner = [clamp(Math.round(x), 0, page.width - width), clamp(Math.round(y), 0, page.height - height)];
    [...corner, width, height].forEach((value, index) => (inputs[index].value = value));
    draw();
  }

  function pointOf(event) {
    const point = new DOMPoint(event.clientX, event.clientY).matrixTransform(surface.getScreenCTM().inverse());
    return [clamp(point.x, 0, page.width), clamp(point.y, 0, page.height)];
  }

  const sizeOrDefault = ([, , width, height]) => [width || page.width / 4, height || page.height / 4];

  surface.addEventListener("pointerdown", (down) => {
    if (down.button) return;
    const [x0, y0] = pointOf(down);
    const before = read();
    let dragged = false;
    surface.setPointerCapture(down.pointerId);
    surface.onpointermove = (move) => {
      dragged ||= Math.hypot(move.clientX - down.clientX, move.clientY - down.clientY) > SLIP;
      if (!dragged) return;
      const [x, y] = pointOf(move);
      if (down.target === frame) write(before[0] + x - x0, before[1] + y - y0, before[2], before[3]);
      else write(Math.min(x, x0), Math.min(y, y0), Math.abs(x - x0), Math.abs(y - y0));
    };
    surface.onpointerup = () => {
      const [width, height] = sizeOrDefault(before);
      if (!dragged) write(x0 - width / 2, y0 - height / 2, width, height);
    };
    surface.onlostpointercapture = () => (surface.onpointermove = surface.onpointerup = null);
  });

  surface.addEventListener("keydown", (event) => {
    if (!(event.key in ARROWS)) return;
    event.preventDefault();
    const step = event.ctrlKey ? 1 : Math.ceil(page.width / 100);
    const [dx, dy] = ARROWS[event.key].map((sign) => sign * step);
    const [x, y] = read();
    const [width, height] = sizeOrDefault(read());
    if (event.shiftKey) write(x, y, width + dx, height + dy);
    else write(x + dx, y + dy, width, height);
  });

  for (const input of inputs) input.addEventListener("input", draw);
  draw();
}

document.querySelectorAll("[data-region]").forEach(markRegion);
