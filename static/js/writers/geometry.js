// Outlines are lists of points [x, y].

export function boxOf(outline) {
  const [xs, ys] = [0, 1].map((axis) => outline.map((point) => point[axis]));
  return { left: Math.min(...xs), top: Math.min(...ys), right: Math.max(...xs), bottom: Math.max(...ys) };
}

export const areaOf = (box) => Math.max(box.right - box.left, 0) * Math.max(box.bottom - box.top, 0);

export const middleOf = (box) => [(box.left + box.right) / 2, (box.top + box.bottom) / 2];

export const distance = (a, b) => Math.hypot(a[0] - b[0], a[1] - b[1]);

export const pathOf = (outline) => `M${outline.join("L")}Z`;

/** The share of box `a` that lies within box `b`. */
export function shareWithin(a, b) {
  const [left, top] = [Math.max(a.left, b.left), Math.max(a.top, b.top)];
  return areaOf({ left, top, right: Math.min(a.right, b.right), bottom: Math.min(a.bottom, b.bottom) }) / areaOf(a);
}

function contains(outline, [x, y]) {
  let inside = false;
  outline.forEach(([x1, y1], index) => {
    const [x2, y2] = outline.at(index - 1);
    if (y1 > y !== y2 > y && x < x1 + ((x2 - x1) * (y - y1)) / (y2 - y1)) inside = !inside;
  });
  return inside;
}

/** Of things with an `outline` and a `box`, the smallest under the point, or else the nearest within `slack`. */
export function thingAt(things, point, slack) {
  const [x, y] = point;
  const near = things.filter(
    ({ box }) => x > box.left - slack && x < box.right + slack && y > box.top - slack && y < box.bottom + slack,
  );
  const under = near.filter(({ outline }) => contains(outline, point));
  const gap = ({ outline }) => Math.min(...outline.map((corner) => distance(corner, point)));
  if (under.length) return under.sort((a, b) => areaOf(a.box) - areaOf(b.box))[0];
  return near.sort((a, b) => gap(a) - gap(b))[0];
}

/** The convex hull, by Andrew's monotone chain. */
export function hullOf(points) {
  const sorted = points.toSorted((a, b) => a[0] - b[0] || a[1] - b[1]);
  const turn = (a, b, c) => (b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0]);
  return [sorted, sorted.toReversed()].flatMap((side) => {
    const chain = [];
    for (const point of side) {
      while (chain.length > 1 && turn(chain.at(-2), chain.at(-1), point) <= 0) chain.pop();
      chain.push(point);
    }
    return chain.slice(0, -1);
  });
}
