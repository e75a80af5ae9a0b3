// Drawing without a pointer: two corners that the arrow keys move.

import { boxOf } from "./geometry.js";

const SIDE = 48; // Pixels on the screen, as are the next three.
const LEAST_SIDE = 6;
const STEP = 3;
const HELD_STEP = 9;

export class Frame {
  /** Around an outline, or with `beside` to the right of it. Without one, in the middle of the view. */
  constructor(viewer, outline, beside) {
    const around = [-SIDE / 2, SIDE / 2].map((offset) => viewer.middle.map((middle) => middle + offset));
    const { left, top, right, bottom } = boxOf(outline?.map((corner) => viewer.toScreen(corner)) ?? around);
    const shift = beside ? right - left : 0;
    this.viewer = viewer;
    this.corners = [[left + shift, top], [right + shift, bottom]].map((corner) => viewer.toPage(corner));
  }

  get outline() {
    return this.viewer.rectangle(...this.corners);
  }

  /** Move it by a key's step in `direction`, or with Shift only its last corner. A line may turn; a box keeps an inside. */
  nudge(direction, { shiftKey, repeat }, isLine) {
    const moved = (point) => point.map((value, axis) => value + direction[axis] * (repeat ? HELD_STEP : STEP));
    const [start, end] = this.corners.map((corner) => this.viewer.toScreen(corner));
    const bounded = (point) => (isLine ? point : point.map((value, axis) => Math.max(value, start[axis] + LEAST_SIDE)));
    const corners = shiftKey ? [start, bounded(moved(end))] : [moved(start), moved(end)];
    this.corners = corners.map((corner) => this.viewer.toPage(corner));
  }
}
