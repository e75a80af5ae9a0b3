// What is drawn over the scan: proposed shapes, samples with their labels, the selection and the ruler.

import { middleOf, pathOf } from "./geometry.js";

const SVG = "http://www.w3.org/2000/svg";
const LABEL = 14; // Pixels on the screen.
const CLEAR = 45; // The height on the screen from which a letter bears full lines.
const BAR_LENGTHS = [0.1, 0.2, 0.5, 1, 2, 5, 10, 20, 50, 100];

export class Overlay {
  dpi = null;
  #letter = Infinity;

  constructor(stage, viewer) {
    this.viewer = viewer;
    this.part = (name) => stage.querySelector(`[data-draws="${name}"]`);
    viewer.follow((matrix) => {
      for (const name of ["page", "preview"]) this.part(name)?.setAttribute("transform", `matrix(${matrix})`);
      this.#followZoom();
    });
  }

  /** Lines and labels grow finer as these things shrink on the screen, so that they never hide the ink. */
  suit(things) {
    const heights = things.map(({ box }) => box.bottom - box.top).sort((a, b) => a - b);
    this.#letter = heights[heights.length >> 1] ?? Infinity;
    this.#followZoom();
  }

  /** Show outlines as the path of that name. */
  draw(name, outlines) {
    this.part(name).setAttribute("d", outlines.map(pathOf).join(""));
  }

  drawSamples(samples) {
    this.draw("samples", samples.map((sample) => sample.outline));
    const angle = (this.viewer.rotation * Math.PI) / 180;
    const depth = ([x, y]) => x * Math.sin(angle) + y * Math.cos(angle);
    const labels = samples.map(({ outline, box, character, distinctive }) => {
      const middle = middleOf(box);
      const rise = depth(middle) - Math.min(...outline.map(depth));
      const label = document.createElementNS(SVG, "text");
      label.setAttribute("transform", `translate(${middle}) rotate(${-this.viewer.rotation}) translate(0 ${-rise})`);
      label.setAttribute("dy", "-0.25em");
      label.textContent = character + (distinctive ? "★" : "");
      return label;
    });
    this.part("labels").replaceChildren(...labels);
  }

  #followZoom() {
    const size = Math.min((this.#letter * this.viewer.scale) / CLEAR, 1);
    for (const name of ["shapes", "samples"]) this.part(name).setAttribute("stroke-width", Math.max(size, 0.3));
    this.part("labels").setAttribute("font-size", (LABEL * Math.max(size, 0.7)) / this.viewer.scale);
    this.#drawScale();
  }

  #drawScale() {
    const bar = this.part("scale");
    bar.hidden = !this.dpi;
    if (!this.dpi) return;
    const millimetre = (this.dpi / 25.4) * this.viewer.scale;
    const length = BAR_LENGTHS.find((length) => length * millimetre > 55) ?? BAR_LENGTHS.at(-1);
    bar.style.width = `${length * millimetre}px`;
    bar.textContent = `${length} mm`;
  }
}
