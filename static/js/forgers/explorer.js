// The lattice explorer: choose a view, find a check or a document, open a concept.

import { api } from "../intaglio.js";
import { arrange, asFile, captionOf, documentsOf, draw, position, resultsOf } from "./drawing.js";
import { pannable } from "./panning.js";
import { fill } from "./wording.js";

const explorer = document.getElementById("explorer");
if (explorer) explore();

function explore() {
  const find = (name) => explorer.querySelector(`[data-${name}]`);
  const words = explorer.dataset;
  const [svg, controls, list] = [find("drawing"), find("controls").elements, document.getElementById("chosen")];
  const camera = pannable(svg, (target) => choose(target.closest("[data-node]")?.dataset.node ?? ""));
  let view, levels, placed, drawn, nextPage;
  let shown = location.pathname; // The address of the view that is drawn.
  let latest = 0;

  const asked = () => Object.fromEntries(new URLSearchParams(location.search));

  /** The address holds the view, so that a reload, Back and a copied link all keep it. */
  function go(wanted) {
    const query = Object.entries({ kind: controls.kind.value, ...wanted }).filter(([, value]) => value);
    history.pushState(null, "", `?${new URLSearchParams(query)}`);
    load();
  }

  async function load() {
    const turn = ++latest;
    try {
      const answer = await api(words.view + location.search);
      if (turn !== latest) return;
      [view, shown, levels] = [answer, location.href, arrange(answer, words.without)];
      const [down, sideways] = [false, true].map((isSideways) => position(levels, isSideways, shape()));
      // Downwards is the custom, so it stays unless its labels would be much smaller.
      paint(camera.scaleFor(down.box) < Math.min(0.75, 0.8 * camera.scaleFor(sideways.box)) ? sideways : down);
      find("status").textContent = fill(words[view.scope], { nodes: view.nodes.length, edges: view.edges.length, omitted: view.omitted_signatures });
    } catch (error) {
      if (turn !== latest) return;
      history.replaceState(null, "", shown);
      find("status").textContent = error.message;
    }
    if (view) [controls.scope.value, controls.kind.value] = [view.scope, view.kind];
  }

  const shape = () => svg.clientWidth / svg.clientHeight;

  function nameOf(node) {
    const own = [...captionOf(node, view, words.without), documentsOf(node)].filter(Boolean);
    const all = [...node.intent.lacks.map((check) => `✕ ${view.checks[check]}`), ...node.intent.has.map((check) => `✓ ${view.checks[check]}`)];
    return `${(own.length ? own : all).join(", ").slice(0, 90) || words.everything} (${node.documents})`;
  }

  function paint(positions) {
    placed = positions;
    drawn = draw(placed, view);
    svg.replaceChildren(...drawn.layers);
    list.replaceChildren(list.options[0], ...view.nodes.map((node, place) => new Option(nameOf(node), place)));
    camera.fit(placed.box);
    choose("");
  }

  /** Fade all but these nodes, and the lines between them. Without any, show everything. */
  function bringOut(places) {
    drawn.nodes.forEach((node, place) => node.classList.toggle("is-aside", places.size > 0 && !places.has(place)));
    drawn.edges.forEach((line, number) => {
      const isAlong = view.edges[number].every((place) => places.has(place));
      line.classList.toggle("is-along", isAlong);
      line.classList.toggle("is-aside", places.size > 0 && !isAlong);
    });
  }

  function choose(value) {
    const node = view.nodes[value];
    list.value = value;
    find("details").hidden = !node;
    drawn.nodes.forEach((one, place) => one.classList.toggle("is-chosen", view.nodes[place] === node));
    const includes = (larger, smaller) => ["has", "lacks"].every((side) => smaller.intent[side].every((check) => larger.intent[side].includes(check)));
    bringOut(new Set([...view.nodes.keys()].filter((place) => node && (includes(node, view.nodes[place]) || includes(view.nodes[place], node)))));
    if (!node) return;
    for (const side of ["has", "lacks"]) find(side).textContent = (node.documents && node.intent[side].map((check) => view.checks[check]).join(", ")) || "–";
    find("count").textContent = fill(words.documents, { count: node.documents });
    find("list").replaceChildren();
    listDocuments(1);
  }

  async function listDocuments(page) {
    const node = view.nodes[list.value];
    find('do="more"').hidden = true;
    const answer = await api(`${words.concept}?${new URLSearchParams({ kind: view.kind, node: node.id, page })}`).catch((error) => {
      find("status").textContent = error.message;
    });
    if (!answer || node !== view.nodes[list.value]) return;
    const items = answer.documents.map(({ code, url }) => {
      const item = document.createElement("li");
      item.append(Object.assign(document.createElement("a"), { href: url, textContent: code }));
      return item;
    });
    find("list").replaceChildren(...(page > 1 ? find("list").children : []), ...items);
    nextPage = answer.next_page;
    find('do="more"').hidden = !nextPage;
  }

  function search(text) {
    const plain = (words) => words.normalize("NFKD").replace(/\p{Mn}/gu, "").toLowerCase();
    const holds = (node) => [...resultsOf(node, view), ...node.own].some((name) => plain(name).includes(plain(text)));
    const found = [...view.nodes.keys()].filter((place) => text && holds(view.nodes[place]));
    if (text && !found.length) return go({ around: text });
    choose(found.length === 1 ? found[0] : "");
    if (found.length > 1) bringOut(new Set(found));
    if (!text) return;
    camera.approach(placed.points[found[0]]);
    find("status").textContent = fill(words.found, { count: found.length });
  }

  const acts = {
    in: () => camera.zoom(1.4),
    out: () => camera.zoom(1 / 1.4),
    fit: () => camera.fit(placed.box),
    turn: () => paint(position(levels, !placed.isSideways, shape())),
    more: () => listDocuments(nextPage),
    expand: () => go({ around: asked().around, expanded: `${asked().expanded ?? ""} ${view.nodes[list.value].id}`.trim() }),
    export: () => Object.assign(document.createElement("a"), { href: URL.createObjectURL(asFile(drawn.layers, placed.box)), download: "lattice.svg" }).click(),
  };
  explorer.addEventListener("click", ({ target }) => view && acts[target.closest("[data-do]")?.dataset.do]?.());
  controls.kind.addEventListener("change", () => go({ around: asked().around }));
  controls.scope.addEventListener("change", () => go({ scope: controls.scope.value }));
  list.addEventListener("change", () => {
    choose(list.value);
    if (list.value) camera.approach(placed.points[list.value]);
  });
  find("controls").addEventListener("submit", (event) => {
    event.preventDefault();
    if (view) search(controls.find.value.trim());
  });
  addEventListener("popstate", load);
  load();
}
