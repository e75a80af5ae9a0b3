// The tiled scan, and an SVG group above it that is drawn on in the page's own pixels.

import { distance, middleOf } from "./geometry.js";

const { Point } = OpenSeadragon;
const EDGE = 30; // Pixels on the screen.

// OpenSeadragon adds an inline style, which our content security policy refuses, unless it finds one of
// this name. Outside HTML's namespace a style element does nothing.
const inertStyle = document.createElementNS(null, "style");
inertStyle.setAttribute("data-openseadragon-mobile-css", "");
document.head.append(inertStyle);

export class Viewer {
  constructor(stage, page) {
    this.page = page;
    this.osd = OpenSeadragon({
      element: stage.querySelector(".scan"),
      drawer: "canvas",
      tileSources: {
        width: page.width,
        height: page.height,
        tileSize: page.tileSide,
        maxLevel: page.levels - 1,
        getTileUrl: (level, x, y) => `${page.pageUrl}tile/${page.levels - 1 - level}/${x}/${y}/`,
      },
      showNavigationControl: false,
      showNavigator: true,
      navigatorId: "navigator",
      navigatorDisplayRegionColor: "#a33b12",
      keyboardNavEnabled: false,
      gestureSettingsMouse: { clickToZoom: false },
      gestureSettingsPen: { clickToZoom: false },
      gestureSettingsTouch: { dblClickToZoom: false },
      animationTime: 0.25,
      clickTimeThreshold: 1500,
      zoomPerScroll: 1.35,
      maxZoomPixelRatio: 16,
      minZoomImageRatio: 0.5,
      imageLoaderLimit: 3, // Leaves the browser and the server a connection for saving.
      timeout: 180_000, // The first tile waits while the server divides the page.
      tileRetryMax: 3,
    });
    this.viewport = this.osd.viewport;
    this.opened = new Promise((resolve) => this.osd.addOnceHandler("open", resolve));
    this.shown = new Promise((resolve) => this.osd.addOnceHandler("tile-loaded", resolve));
    this.#panWithOtherButtons();
  }

  /** Call `moved(matrix)` whenever the view changes. The matrix takes the page's pixels to the screen's. */
  follow(moved) {
    const report = () => {
      const [origin, across, down] = [[0, 0], [1, 0], [0, 1]].map((point) => this.toScreen(point));
      const step = (point) => [point[0] - origin[0], point[1] - origin[1]];
      moved([...step(across), ...step(down), ...origin]);
    };
    this.osd.addHandler("update-viewport", report);
    report();
  }

  toScreen([x, y]) {
    const point = this.viewport.imageToViewerElementCoordinates(new Point(x, y));
    return [point.x, point.y];
  }

  toPage([x, y]) {
    const point = this.viewport.viewerElementToImageCoordinates(new Point(x, y));
    return [point.x, point.y];
  }

  /** Pixels on the screen for one of the page. */
  get scale() {
    return this.viewport.viewportToImageZoom(this.viewport.getZoom(true));
  }

  /** The middle of the view, on the screen. */
  get middle() {
    const size = this.viewport.getContainerSize();
    return [size.x / 2, size.y / 2];
  }

  /** The outline with these opposite corners that is square to the screen, whatever the page's rotation. */
  rectangle(first, last) {
    const [start, end] = [first, last].map((point) => this.toScreen(point));
    return [start, [end[0], start[1]], end, [start[0], end[1]]].map((corner) => this.toPage(corner));
  }

  get rotation() {
    return this.viewport.getRotation();
  }

  set rotation(degrees) {
    this.viewport.setRotation(degrees, true);
  }

  /** For the eye only: crops are cut from the original. */
  tone(contrast, brightness) {
    this.osd.drawer.canvas.style.filter = `brightness(${brightness}) contrast(${contrast})`;
  }

  zoom(factor) {
    this.viewport.zoomBy(factor).applyConstraints();
  }

  pan(x, y, immediately = false) {
    this.viewport.panBy(this.viewport.deltaPointsFromPixels(new Point(x, y)), immediately);
  }

  fitPage() {
    this.viewport.goHome();
  }

  /** Start where reading starts, as large as the width allows. */
  fitWidth() {
    const height = Math.min(1 / this.viewport.getAspectRatio(), this.page.height / this.page.width);
    this.viewport.fitBounds(new OpenSeadragon.Rect(0, 0, 1, height), true);
  }

  /** Bring a box of the page into view, moving no more than it takes. */
  reveal(box) {
    const place = this.toScreen(middleOf(box));
    const centre = this.middle.map((middle, axis) => {
      const off = place[axis] - middle;
      return Math.abs(off) < middle - EDGE ? middle : place[axis] - Math.sign(off) * (middle - 3 * EDGE);
    });
    if (distance(centre, this.middle)) this.viewport.panTo(this.viewport.imageToViewportCoordinates(...this.toPage(centre)));
  }

  enlarge(box) {
    const side = Math.max(box.right - box.left, 2 * (box.bottom - box.top));
    this.viewport.zoomTo(Math.max(this.page.width / (5 * side), 1), null, true);
    this.viewport.panTo(this.viewport.imageToViewportCoordinates(...middleOf(box)), true);
  }

  #panWithOtherButtons() {
    const canvas = this.osd.canvas;
    canvas.addEventListener("contextmenu", (event) => event.preventDefault());
    canvas.addEventListener("pointermove", (event) => {
      if (event.buttons > 1) this.pan(-event.movementX, -event.movementY, true);
    });
  }
}
