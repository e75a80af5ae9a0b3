// What the pointer does on the scan. A click always picks; a drag does what the chosen tool says.

import { distance } from "./geometry.js";

const LEAST_DRAG = 6; // Pixels on the screen.
const MOST_CORNERS = 1000;

/** `on` has `hover(point)`, `click(point, adding)`, `draw(tool, outline)` and `drawn(tool, outline)`, in page pixels. */
export function listen(viewer, currentTool, on) {
  const place = (event) => [event.position.x, event.position.y];
  const handle = (name, handler) => viewer.osd.addHandler(name, handler);
  let drag = null;

  function outline() {
    const { tool, trail, end } = drag;
    if (tool === "ruler") return [trail[0], viewer.toPage(end)];
    if (tool === "freehand") return trail.filter((_, index) => index % Math.ceil(trail.length / MOST_CORNERS) === 0);
    return viewer.rectangle(trail[0], viewer.toPage(end));
  }

  handle("canvas-press", (event) => {
    drag = { tool: currentTool(), start: place(event), trail: [viewer.toPage(place(event))], moved: false };
  });
  handle("canvas-drag", (event) => {
    if (!drag) return;
    drag.end = place(event);
    drag.moved ||= distance(drag.start, drag.end) >= LEAST_DRAG;
    if (drag.tool === "move") return;
    event.preventDefaultAction = true;
    drag.trail.push(viewer.toPage(drag.end));
    if (drag.moved) on.draw(drag.tool, outline());
  });
  handle("canvas-drag-end", (event) => {
    event.preventDefaultAction = currentTool() !== "move";
  });
  handle("canvas-pinch", () => {
    drag = null;
    on.draw("rectangle", []);
  });
  handle("canvas-release", (event) => {
    if (drag && !drag.moved) on.click(drag.trail[0], event.originalEvent.shiftKey);
    else if (drag && drag.tool !== "move") on.drawn(drag.tool, outline());
    drag = null;
  });
  viewer.osd.canvas.addEventListener("pointermove", (event) => {
    const { left, top } = viewer.osd.canvas.getBoundingClientRect();
    on.hover(event.buttons ? null : viewer.toPage([event.clientX - left, event.clientY - top]));
  });
  viewer.osd.canvas.addEventListener("pointerleave", () => on.hover(null));
}
