// Pan and zoom of an SVG, by pointer and by keyboard.

const KEYS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

export function pannable(svg, onTap) {
  let [x, y, scale] = [0, 0, 1]; // The point in the middle, and pixels to a unit.
  let dragged = 0;

  function apply() {
    const [width, height] = [svg.clientWidth / scale, svg.clientHeight / scale];
    svg.setAttribute("viewBox", [x - width / 2, y - height / 2, width, height].join(" "));
  }
  function pan(right, down) {
    [x, y] = [x + right / scale, y + down / scale];
    apply();
  }
  function zoom(factor, right = 0, down = 0) {
    pan(right, down);
    scale = Math.min(Math.max(scale * factor, 0.02), 5);
    pan(-right, -down);
  }
  const scaleFor = (box) => Math.min(svg.clientWidth / box[2], svg.clientHeight / box[3], 1.3);

  svg.addEventListener("pointerdown", () => (dragged = 0));
  svg.addEventListener("pointermove", (event) => {
    if (!event.buttons) return;
    dragged += Math.hypot(event.movementX, event.movementY);
    pan(-event.movementX, -event.movementY);
  });
  svg.addEventListener("click", (event) => dragged < 6 && onTap(event.target));
  svg.addEventListener("wheel", (event) => {
    if (!event.ctrlKey && document.activeElement !== svg) return; // Otherwise the wheel scrolls the page.
    event.preventDefault();
    const frame = svg.getBoundingClientRect();
    zoom(event.deltaY < 0 ? 1.15 : 1 / 1.15, event.clientX - frame.x - frame.width / 2, event.clientY - frame.y - frame.height / 2);
  });
  svg.addEventListener("keydown", (event) => {
    if (event.key in KEYS) pan(...KEYS[event.key].map((steps) => 60 * steps));
    else if ("+=-".includes(event.key) && !event.ctrlKey && !event.metaKey) zoom(event.key === "-" ? 0.8 : 1.25);
    else return;
    event.preventDefault();
  });
  new ResizeObserver(apply).observe(svg);

  return {
    zoom,
    scaleFor,
    fit(box) {
      [x, y, scale] = [box[0] + box[2] / 2, box[1] + box[3] / 2, scaleFor(box)];
      apply();
    },
    /** Bring a point to the middle, large enough to read, unless all is readable already. */
    approach(point) {
      if (scale >= 0.75 && Math.abs(point.x - x) * scale < svg.clientWidth / 2 && Math.abs(point.y - y) * scale < svg.clientHeight / 2) return;
      [x, y, scale] = [point.x, point.y, Math.max(scale, 1)];
      apply();
    },
  };
}
