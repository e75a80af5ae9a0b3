// A lattice as SVG. Its looks are attributes, so the saved file needs no style sheet.

import { fill } from "./wording.js";

const [INK, GREEN, RUST, GREY] = ["#16211f", "#14584c", "#a33b12", "#a9b5b1"];
const [LINE, LETTER, MOST_LINES, MOST_LETTERS] = [14, 6.6, 5, 38];
const SWEEPS = 24;
const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);

function element(name, attributes, ...children) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", name);
  for (const [key, value] of Object.entries(attributes)) made.setAttribute(key, value);
  made.append(...children);
  return made;
}

/** A node's own results, with the checks that always go with them or against them. */
export function resultsOf(node, view) {
  const named = (check, sign, opposite) => {
    const merged = view.merged.find((group) => group.check === check) ?? { same: [], opposite: [] };
    return [check, ...merged.same].map((one) => `${sign} ${view.checks[one]}`).concat(merged.opposite.map((one) => `${opposite} ${view.checks[one]}`));
  };
  return [...node.label.lacks.flatMap((check) => named(check, "✕", "✓")), ...node.label.has.flatMap((check) => named(check, "✓", "✕"))];
}

/** In a neighbourhood, a node is best told by how it differs from the one in the middle. */
export function captionOf(node, view, without) {
  const focus = view.nodes.find((one) => one.id === view.focus);
  if (!focus || !node.documents) return resultsOf(node, view);
  const named = ({ intent }) => [...intent.lacks.map((check) => `✕ ${view.checks[check]}`), ...intent.has.map((check) => `✓ ${view.checks[check]}`)];
  if (node === focus) return named(node);
  const [own, middle] = [named(node), named(focus)];
  const dropped = middle.filter((result) => !own.some((one) => one.slice(1) === result.slice(1)));
  return [...own.filter((result) => !middle.includes(result)), ...dropped.map((result) => fill(without, { result }))];
}

export const documentsOf = (node) => (node.own_documents > 1 ? `${node.own[0]} +${node.own_documents - 1}` : (node.own[0] ?? ""));

const cut = (line) => (line.length > MOST_LETTERS ? `${line.slice(0, MOST_LETTERS - 1)}…` : line);
const widthOf = (lines) => LETTER * Math.max(0, ...lines.map((line) => line.length));

/** As is the custom, results are written before their node, and documents after it. */
function labelled(node, view, without) {
  const results = captionOf(node, view, without);
  if (results.length > MOST_LINES) results.splice(MOST_LINES - 1, Infinity, `… +${results.length - MOST_LINES + 1}`);
  const radius = 5 + Math.min(7, Math.sqrt(node.own_documents));
  return { node, radius, before: results.map(cut), after: node.own_documents ? [cut(documentsOf(node))] : [] };
}

/** The nodes of each level, in an order with few crossings: each moves to the mean place of its neighbours. */
export function arrange(view, without) {
  const levels = [];
  const all = view.nodes.map((node, place) => ({ place, neighbours: [], ...labelled(node, view, without) }));
  for (const one of all) (levels[one.node.level] ??= []).push(one);
  for (const [upper, lower] of view.edges) {
    all[upper].neighbours.push(all[lower]);
    all[lower].neighbours.push(all[upper]);
  }
  const spread = (level) => level.forEach((one, rank) => (one.across = (rank + 0.5) / level.length));
  levels.forEach(spread);
  for (let sweep = 0; sweep < SWEEPS; sweep++) {
    for (const level of sweep % 2 ? [...levels].reverse() : levels) {
      for (const one of level) one.pull = sum(one.neighbours.map((other) => other.across)) / (one.neighbours.length || 1);
      spread(level.sort((one, other) => one.pull - other.pull));
    }
  }
  return levels;
}

/** Spread the levels over a frame of that shape, downwards or (where long labels fit better) sideways. */
export function position(levels, isSideways, shape) {
  const along = ({ radius, before, after }) =>
    isSideways ? Math.max(2 * radius, LINE * before.length) + 8 : Math.max(2 * radius, widthOf([...before, ...after])) + 12;
  const room = (level, side) => Math.max(...level.map((one) => (isSideways ? widthOf(one[side]) : LINE * one[side].length)));
  const depths = levels.map((level) => room(level, "before") + room(level, "after") + 56);
  const ratio = isSideways ? 1 / shape : shape;
  const breadth = Math.max(...levels.map((level) => sum(level.map(along))), 0.8 * ratio * sum(depths));
  const stretch = Math.max(0, (breadth / ratio - sum(depths)) / Math.max(1, levels.length - 1));
  const points = [];
  let depth = 0;
  levels.forEach((level, number) => {
    const gap = (breadth - sum(level.map(along))) / level.length;
    const line = depth + room(level, "before") + 28;
    let offset = 0;
    for (const one of level) {
      const middle = offset + (along(one) + gap) / 2;
      points[one.place] = { ...one, x: isSideways ? line : middle, y: isSideways ? middle : line };
      offset += along(one) + gap;
    }
    depth += depths[number] + (number < levels.length - 1 ? stretch : 0);
  });
  return { points, isSideways, box: isSideways ? [0, -15, depth, 1.06 * breadth + 30] : [-15, 0, breadth + 30, 1.06 * depth] };
}

export function draw({ points, isSideways }, view) {
  const faint = view.edges.length > 120 ? 0.55 : 1;
  const edges = view.edges.map(([upper, lower]) =>
    element("line", { x1: points[upper].x, y1: points[upper].y, x2: points[lower].x, y2: points[lower].y }));
  const nodes = points.map(({ node, before, after, radius, x, y, place }) => {
    const hasMore = node.hidden_neighbours !== 0;
    const write = (lines, way) => lines.map((line, number) => element("text", {
      x: isSideways ? way * (radius + 6) : 0,
      y: 4 + (isSideways ? LINE * (number - (lines.length - 1) / 2) : way * (radius + LINE * (lines.length - number) - 3)),
      fill: { "✕": RUST, "✓": GREEN }[line[0]] ?? INK,
      "font-style": line[0] === "✕" ? "italic" : "normal",
      "text-anchor": isSideways ? (way < 0 ? "end" : "start") : "middle",
    }, line));
    return element("g", { transform: `translate(${x} ${y})`, "data-node": place },
      element("circle", { r: radius, fill: node.own_documents ? GREEN : "#fff", stroke: node.id === view.focus ? RUST : GREEN, "stroke-width": node.id === view.focus ? 4 : 1.5 }),
      element("circle", { r: radius + 4, fill: "transparent", stroke: hasMore ? GREY : "none", "stroke-width": 1, "stroke-dasharray": "3 2" }),
      ...write(before, -1), ...write(after, 1));
  });
  const lettering = { "font-family": "Inter Variable, sans-serif", "font-size": 12, "font-weight": 500 };
  const halo = { stroke: "#fff", "stroke-width": 4, "stroke-linejoin": "round", "paint-order": "stroke" };
  return { nodes, edges, layers: [element("g", { stroke: GREY, "stroke-opacity": faint }, ...edges), element("g", { ...lettering, ...halo }, ...nodes)] };
}

export function asFile(layers, box) {
  const paper = element("rect", { x: box[0], y: box[1], width: box[2], height: box[3], fill: "#fff" });
  const svg = element("svg", { viewBox: box.join(" "), width: box[2], height: box[3] }, paper, ...layers.map((layer) => layer.cloneNode(true)));
  return new Blob([new XMLSerializer().serializeToString(svg)], { type: "image/svg+xml" });
}
