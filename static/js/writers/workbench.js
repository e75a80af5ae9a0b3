// The workbench: pick or draw a shape, and type its character.

import { api } from "../intaglio.js";
import { Frame } from "./frame.js";
import { boxOf, distance, hullOf, shareWithin, thingAt } from "./geometry.js";
import { listen } from "./gestures.js";
import { Overlay } from "./overlay.js";
import { pause, Samples } from "./samples.js";
import { Viewer } from "./viewer.js";

const SLACK = 5; // Pixels on the screen by which a click may miss.
const PAN = 120;
const PROGRESS_POLL = 400;
const TAKES_NO_TEXT = ".workbench :is(button, #kind, [type=range], [type=radio], [type=checkbox])";

const page = JSON.parse(document.getElementById("workbench-page").textContent);
const bench = document.querySelector(".workbench");
const part = (name) => bench.querySelector(`[data-part="${name}"]`);
const words = bench.dataset;
const [typing, kinds, types, flag] = ["typing", "kind", "type", "distinctive"].map(part);

const viewer = new Viewer(bench, page);
await viewer.opened;
viewer.fitWidth();
const overlay = new Overlay(bench, viewer);
const samples = new Samples(page);

let shapes = [];
let uncut = [];
let ruler = null;
/** A sample, or a shape that is not cut yet and so has no `kind`. */
let selected = null;
let frame = null;

const selectedSample = () => (selected?.kind ? selected : null);
const tool = () => bench.querySelector("[name=tool]:checked").value;
const isOneKey = () => (selected?.kind ?? kinds.value) === "character";
const fits = (type, character) => !type.characters || type.characters.includes(character);
const at = (point) => thingAt([...samples.kept, ...uncut], point, SLACK / viewer.scale);

function typesFor(sample) {
  if (sample?.kind !== "character") return [];
  return page.allographs.filter((type) => type.id === sample.allograph || (type.in_use && fits(type, sample.character)));
}

// Showing

function show() {
  const kept = samples.kept;
  const characters = kept.filter((sample) => sample.kind === "character");
  const free = (shape) => !characters.some((sample) => shareWithin(shape.box, sample.box) > 0.7);
  uncut = part("show-shapes").checked ? shapes.filter(free) : [];
  overlay.draw("shapes", uncut.map((shape) => shape.outline));
  overlay.drawSamples(kept);
  overlay.dpi = samples.resolution.dpi;
  overlay.suit(shapes.length ? shapes : kept);
  const { dpi, origin } = samples.resolution;
  part("resolution").textContent = dpi ? `${dpi} dpi · ${origin}` : words.noResolution;
  part("count").textContent = kept.length;
  part("saving").textContent = samples.offline ? words.offline : samples.pending ? words.saving : words.saved;
  part("undo").disabled = !samples.canUndo;
  if (selected?.removed) selected = null;
  showSelection();
  showRuler();
}

function showSelection() {
  const sample = selectedSample();
  overlay.draw("selection", selected ? [selected.outline] : []);
  const [one, many] = sample ? [words.relabel, words.respell] : [words.type, words.spell];
  const next = !selected ? words.pick : isOneKey() ? one : many;
  part("hint").textContent = frame ? `${words.frame} ${selected ? next : ""}` : next;
  part("label").textContent = sample?.character ?? "";
  part("crop").hidden = !sample?.id;
  const picture = sample?.id && `${page.samplesUrl}${sample.id}/picture/`;
  if (picture && part("crop").getAttribute("src") !== picture) part("crop").src = picture;
  types.replaceChildren(types.options[0], ...typesFor(sample).map((type) => new Option(type.name, type.id)));
  types.value = sample?.allograph ?? "";
  flag.checked = Boolean(sample?.distinctive);
  flag.disabled = part("remove").disabled = !sample || !page.mayCut;
  types.disabled = flag.disabled || types.options.length === 1;
}

function showRuler() {
  overlay.draw("ruler", ruler ? [ruler] : []);
  part("ruler").hidden = !ruler;
  if (!ruler) return;
  const [pixels, { dpi }] = [distance(...ruler), samples.resolution];
  const millimetres = dpi ? `${((pixels * 25.4) / dpi).toFixed(2)} mm · ` : "";
  part("length").textContent = `${millimetres}${pixels.toFixed(0)} px`;
}

function complain(message) {
  part("problem").hidden = false;
  part("problem").firstElementChild.textContent = message;
}

// Cutting and labelling

function select(thing, framed = null) {
  selected = thing ?? null;
  frame = framed;
  typing.value = "";
  showSelection();
  if (selected || frame) typing.focus({ preventScroll: true });
}

function label(character) {
  const sample = selectedSample();
  if (!selected || !page.mayCut) return;
  if (sample) {
    const keepsType = typesFor(sample).some((type) => type.id === sample.allograph && fits(type, character));
    change({ character, allograph: keepsType ? sample.allograph : null });
  } else {
    const { outline, rotation = viewer.rotation } = selected;
    select(samples.cut({ outline, rotation, kind: kinds.value, character, allograph: null, distinctive: false }));
  }
}

/** Only a new signature may go without a text. */
function spelt() {
  const text = typing.value.trim() || (!selectedSample() && kinds.value === "signature" && words.signature);
  if (text) label(text);
  typing.value = "";
}

function change(changes) {
  if (selectedSample() && page.mayCut) samples.change(selected, changes);
}

function nextType() {
  const ids = [null, ...typesFor(selectedSample()).map((type) => type.id)];
  if (ids.length > 1) change({ allograph: ids[(ids.indexOf(selected.allograph) + 1) % ids.length] });
}

function walk(step) {
  const order = step > 0 ? shapes : shapes.toReversed();
  const likeness = order.map(({ box }) => selected && shareWithin(box, selected.box) * shareWithin(selected.box, box));
  const here = likeness.some(Boolean) ? likeness.indexOf(Math.max(...likeness)) : -1;
  const next = order.slice(here + 1).find((shape) => uncut.includes(shape));
  if (!next) return;
  select(next);
  viewer.reveal(next.box);
}

function walkSamples(step) {
  const order = step > 0 ? samples.kept : samples.kept.toReversed();
  const next = order[order.indexOf(selected) + 1];
  if (!next) return;
  select(next);
  viewer.reveal(next.box);
}

/** A frame stands for what the tool would have drawn. */
function showFrame(framed) {
  const { outline, corners } = framed;
  const measures = tool() === "ruler" || !page.mayCut;
  if (measures) ruler = corners;
  select(measures ? null : { outline, box: boxOf(outline), rotation: viewer.rotation }, framed);
  showRuler();
  viewer.reveal(boxOf(measures ? corners.slice(1) : outline));
}

function arrow(event, direction) {
  if (!frame) return viewer.pan(...direction.map((sign) => sign * PAN));
  frame.nudge(direction, event, !selected);
  showFrame(frame);
}

function undo() {
  const sample = samples.undo();
  if (!sample) return;
  viewer.reveal(sample.box);
  select(sample.removed ? { outline: sample.outline, box: sample.box, rotation: sample.rotation } : sample);
}

function turn(degrees) {
  const angle = Number(degrees) || 0;
  viewer.rotation = angle - 360 * Math.round(angle / 360);
  part("turn").value = viewer.rotation;
  if (document.activeElement !== part("angle")) part("angle").value = viewer.rotation;
  overlay.drawSamples(samples.kept);
}

// Letters and digits are labels, so every command is another sign.
const SIGNS = {
  "*": () => change({ distinctive: !selected?.distinctive }),
  ".": nextType,
  "#": () => showFrame(new Frame(viewer, selected?.outline, selectedSample())),
  "<": () => walkSamples(-1),
  ">": () => walkSamples(1),
  "+": () => viewer.zoom(1.5),
  "-": () => viewer.zoom(1 / 1.5),
  "[": () => turn(viewer.rotation - 1),
  "]": () => turn(viewer.rotation + 1),
};
const KEYS = {
  " ": (event) => walk(event.shiftKey ? -1 : 1),
  Delete: () => change({ removed: true }),
  Backspace: () => change({ removed: true }),
  ArrowLeft: (event) => arrow(event, [-1, 0]),
  ArrowRight: (event) => arrow(event, [1, 0]),
  ArrowUp: (event) => arrow(event, [0, -1]),
  ArrowDown: (event) => arrow(event, [0, 1]),
};

// The field's own events, not key codes, give the character: so dead keys and input methods work.
function typed(event) {
  const text = typing.value.normalize();
  if (event.isComposing || !text || !(isOneKey() || Object.hasOwn(SIGNS, text))) return;
  typing.value = "";
  if (Object.hasOwn(SIGNS, text)) SIGNS[text]();
  else if (/^[\p{L}\p{N}]/u.test(text)) label(text);
}
typing.addEventListener("input", typed);
typing.addEventListener("compositionend", typed);

addEventListener("keydown", (event) => {
  if (event.isComposing) return;
  // A letter or a sign still does its work after a visit to a slider, a button or "Cut as".
  const isTyped = /^[\p{L}\p{N}]$/u.test(event.key) || Object.hasOwn(SIGNS, event.key);
  const atWork = (isTyped && event.target.matches(TAKES_NO_TEXT)) || [typing, viewer.osd.canvas, document.body].includes(event.target);
  const commanding = (event.ctrlKey && !event.altKey) || event.metaKey; // AltGr may come as Ctrl with Alt.
  if (commanding && event.key.toLowerCase() === "z" && !event.shiftKey && !event.target.matches("[type=number]") && !typing.value) undo();
  else if (!atWork || commanding) return;
  else if (event.key === "Escape") select(null);
  else if (event.key === "Enter" && !isOneKey()) spelt();
  else if (!typing.value && Object.hasOwn(KEYS, event.key)) KEYS[event.key](event);
  else return void (event.key.length === 1 && typing.focus({ preventScroll: true }));
  event.preventDefault();
});

listen(viewer, tool, {
  hover(point) {
    const thing = point && at(point);
    overlay.draw("hover", thing ? [thing.outline] : []);
  },
  click(point, adding) {
    const thing = at(point);
    if (!adding || !thing || thing.kind || !selected || selected.kind) return select(thing);
    const outline = hullOf([...selected.outline, ...thing.outline]);
    select({ outline, box: boxOf(outline) });
  },
  draw(tool, outline) {
    if (tool !== "ruler") return overlay.draw("selection", outline.length ? [outline] : []);
    ruler = outline;
    showRuler();
  },
  drawn(tool, outline) {
    if (tool !== "ruler") select({ outline, box: boxOf(outline), rotation: viewer.rotation });
  },
});

const on = (name, type, handler) => part(name)?.addEventListener(type, handler);
const tone = () => viewer.tone(part("contrast").value, part("brightness").value);
on("kind", "change", showSelection);
on("type", "change", () => change({ allograph: Number(types.value) || null }));
on("distinctive", "change", () => change({ distinctive: flag.checked }));
on("remove", "click", KEYS.Delete);
on("frame", "click", SIGNS["#"]);
on("undo", "click", undo);
on("zoom-in", "click", SIGNS["+"]);
on("zoom-out", "click", SIGNS["-"]);
on("fit", "click", () => viewer.fitPage());
on("turn", "input", (event) => turn(event.target.value));
on("angle", "input", (event) => turn(event.target.value));
on("contrast", "input", tone);
on("brightness", "input", tone);
on("show-shapes", "change", show);
on("dismiss", "click", () => (part("problem").hidden = true));
on("reset", "click", () => {
  part("contrast").value = part("brightness").value = 1;
  tone();
  turn(0);
});
on("calibrate", "submit", (event) => {
  event.preventDefault();
  const length = { pixels: distance(...ruler), millimetres: part("millimetres").value };
  api(`${page.pageUrl}set-resolution/`, length).then(() => samples.refresh(), (error) => complain(error.message));
});
samples.addEventListener("change", show);
samples.addEventListener("refusal", ({ detail: { error, sample } }) => {
  complain(`${words.notSaved} “${sample.character}”. ${error.status ? error.message : words.fault}`);
});
viewer.osd.addHandler("tile-load-failed", (event) => event.maxReached && complain(words.noTiles));
viewer.osd.canvas.setAttribute("role", "application");
viewer.osd.canvas.ariaLabel = words.scan;
if (matchMedia("(pointer: coarse)").matches) bench.querySelector("[value=move]").checked = true;

function goToLinkedSample() {
  const linked = samples.kept.find((sample) => location.hash === `#sample-${sample.id}`);
  if (!linked) return;
  turn(linked.rotation);
  viewer.enlarge(linked.box);
  select(linked);
}

/** Dividing the scan fills most of the bar, and finding its shapes is the rest. */
async function followPreparation() {
  for (await pause(PROGRESS_POLL); bench.ariaBusy === "true" && part("problem").hidden; await pause(PROGRESS_POLL)) {
    part("waiting").hidden = false;
    const { done } = await api(`${page.pageUrl}preparation/`).catch(() => ({}));
    if (done) part("progress").value = 0.9 * done;
  }
  part("waiting").hidden = true;
}

await samples.refresh();
goToLinkedSample();
addEventListener("hashchange", goToLinkedSample);
samples.keepInStep();
followPreparation();
await viewer.shown;
if (page.mayCut) {
  const { outlines } = await api(`${page.pageUrl}shapes/`).catch((error) => complain(error.message) ?? { outlines: [] });
  shapes = outlines.map((outline) => ({ outline, box: boxOf(outline) }));
  show();
}
part("waiting").hidden = true;
bench.ariaBusy = "false";
