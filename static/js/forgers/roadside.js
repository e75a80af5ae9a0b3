// The officer's check, one screen at a time. All screens are in the page, so none waits for the network.

import { api } from "../intaglio.js";
import { draftOf } from "./drafts.js";
import { deliver } from "./sending.js";
import { fill } from "./wording.js";

const flow = document.getElementById("flow");
const find = (name) => flow.querySelector(`[data-${name}]`);
const words = document.getElementById("words").dataset;
const plan = JSON.parse(document.getElementById("plan").textContent);
const form = flow.querySelector("form");
const kept = draftOf(flow.dataset.user, location.pathname + location.search);
const DOUBLE_TAP = 350; // milliseconds

// A step is {screen, check, round, marks}. The rounds are "first" (the checklist), "rest" and "whose".
let draft = { started: Date.now(), steps: [], entries: {}, typed: {}, photos: [], isSent: false };
const step = () => draft.steps.at(-1);
const marked = (marks, result) => Object.keys(marks).filter((check) => marks[check] === result);
const askedOf = (check) => flow.querySelector(`[data-check="${check}"]`);

function resultsOf(marks, results) {
  for (const result of ["reproduced", "failed"]) for (const check of marked(marks, result)) results.append(result, check);
  return results;
}

// What to ask next is fetched for both answers while the officer is still looking.
const guides = new Map();
const queryOf = (marks) => String(resultsOf(marks, new URLSearchParams()));
let order = plan.all;

function foresee(marks) {
  const query = queryOf(marks);
  if (guides.has(query)) return;
  guides.set(query, null);
  api(`${flow.dataset.guide}?${query}`).then((guide) => guides.set(query, guide), () => guides.delete(query));
}

function nextStep(round, marks) {
  if (round === "whose") order = guides.get(queryOf(marks))?.order ?? order;
  const queue = { first: plan.first, rest: plan.all, whose: [...order, ...plan.all] }[round];
  const check = queue.find((one) => !(one in marks) && askedOf(one));
  return { screen: check ? "check" : round === "whose" ? "details" : "clear", check, round, marks };
}

function go(next) {
  draft.steps.push(next);
  show();
}

function reveal(name) {
  for (const screen of flow.querySelectorAll("[data-screen]")) screen.hidden = screen.dataset.screen !== name;
  scrollTo({ top: 0, behavior: "instant" });
  [...flow.querySelectorAll("h2")].find((heading) => heading.offsetParent).focus({ preventScroll: true });
  // The second half of a double tap must not answer the next question.
  const buttons = flow.querySelectorAll(".thumb .btn");
  for (const button of buttons) button.ariaDisabled = "true";
  setTimeout(() => buttons.forEach((button) => (button.ariaDisabled = null)), DOUBLE_TAP);
}

function show() {
  const { screen, check, round, marks } = step();
  const made = Object.keys(marks).length;
  if (screen === "check") {
    const count = round === "first" ? plan.first.length : plan.all.length;
    for (const asked of flow.querySelectorAll("[data-check]")) asked.hidden = asked !== askedOf(check);
    for (const part of flow.querySelectorAll("[data-question]")) part.hidden = (part.dataset.question === "whose") !== (round === "whose");
    find("count").textContent = fill(find("count").dataset.count, { number: made + 1, count });
    flow.querySelector("progress").value = made / count;
    showHint(round === "whose" && guides.get(queryOf(marks)), check);
    foresee({ ...marks, [check]: "failed" });
    if (round === "whose") foresee({ ...marks, [check]: "reproduced" });
  } else if (screen === "suspected") {
    find("reason").textContent = askedOf(check).querySelector("[data-name]").textContent;
    const instruction = askedOf(check).querySelector("[data-instruction]").textContent;
    find("expected").textContent = instruction && fill(find("expected").dataset.expected, { instruction });
  } else if (screen === "clear") {
    const [heading, skipped] = [find("none"), marked(marks, "unexamined").length];
    heading.textContent = skipped < made ? heading.dataset.passed : heading.dataset.none;
    find("skipped").textContent = skipped ? fill(find("skipped").dataset.skipped, { count: skipped }) : "";
    find('do="more"').hidden = made >= plan.all.length;
  }
  reveal(screen);
  remember();
}

function showHint(guide, check) {
  const hint = find("hint");
  const result = guide?.support >= plan.hintSupport && ["reproduced", "failed"].find((one) => guide[`implied_${one}`].includes(check));
  hint.hidden = !result;
  if (result) hint.textContent = fill(hint.dataset[result], { count: guide.support });
}

function remember() {
  if (!form.querySelector("[data-entries]").disabled) draft.entries = Object.fromEntries(new FormData(form));
  const isWorthKeeping = draft.steps.length > 1 || draft.photos.length || draft.entries.description || draft.isSent;
  return isWorthKeeping && step().screen !== "clear" ? kept.save(draft) : kept.discard();
}

const acts = {
  answer({ value }) {
    const { check, round } = step();
    const marks = { ...step().marks, [check]: value };
    go(value === "failed" && round !== "whose" ? { screen: "suspected", check, round, marks } : nextStep(round, marks));
  },
  record: () => go(nextStep("whose", step().marks)),
  more: () => go(nextStep("rest", step().marks)),
  skip: () => go({ ...step(), screen: "details" }),
  back() {
    if (draft.steps.length === 1) return history.back();
    draft.steps.pop();
    show();
  },
  async judge(button) {
    const { check } = step();
    const [text, status] = [askedOf(check).querySelector("textarea").value, askedOf(check).querySelector("[data-judgement]")];
    try {
      const judged = await api(button.dataset.url, { text });
      status.textContent = [judged.passed ? `✓ ${words.passed}` : `✕ ${words.failed}`, ...judged.faults].join(" ");
      draft.typed[check] = `${judged.name}: ${judged.text}`;
      form.elements.document_number.value ||= judged.document_number ?? "";
      remember();
    } catch (error) {
      status.textContent = error.status === 400 ? error.message : words.untested;
    }
    status.scrollIntoView({ block: "center" });
  },
  resume() {
    draft = unfinished;
    for (const [name, value] of Object.entries(draft.entries)) if (form.elements[name]) form.elements[name].value = value;
    // An examiner may have retired the check that was on the screen.
    if (step().check && !askedOf(step().check)) draft.steps = [nextStep("whose", step().marks)];
    showPhotos();
    show();
  },
  discard: () => go(nextStep(plan.all.length ? "first" : "whose", {})),
};

function showPhotos() {
  find("photos").replaceChildren(...draft.photos.map((photo) => {
    const item = find("photo").content.cloneNode(true);
    item.querySelector("img").src = URL.createObjectURL(photo);
    item.querySelector("button").addEventListener("click", () => changePhotos(draft.photos.filter((one) => one !== photo)));
    return item;
  }));
}

function changePhotos(photos) {
  draft.photos = photos;
  showPhotos();
  remember();
}

function say(name, text) {
  Object.assign(find(name), { textContent: text, hidden: !text });
}

/** While it is on its way nothing can be edited: the server may have it already. */
function setSent(isSent) {
  draft.isSent = isSent;
  for (const part of form.querySelectorAll("[data-entries], .thumb button")) part.disabled = isSent;
  return remember();
}

async function send() {
  const post = (photo) => {
    const body = resultsOf(step().marks, new FormData());
    for (const [name, value] of Object.entries(draft.entries)) body.set(name, value);
    if (Object.keys(draft.typed).length) body.set("typed", Object.values(draft.typed).join("\n"));
    if (photo) body.set("photos", photo);
    say("sending", photo ? words.sendingPhotos : words.sending);
    return deliver(flow.dataset.send, body, () => say("sending", words.offline));
  };
  say("problem", "");
  await setSent(true);
  try {
    // The seizure first and each photograph by itself: a weak connection then repeats only what it dropped.
    const address = `${flow.dataset.seizures}${(await post()).id}/`;
    const refused = [];
    for (const photo of [...draft.photos]) {
      refused.push(...(await post(photo)).warnings);
      changePhotos(draft.photos.slice(1));
    }
    await kept.discard();
    if (!refused.length) return location.replace(address);
    say("sending", [words.photoRefused, ...refused].join(" "));
    Object.assign(find("onward"), { href: address, hidden: false });
    find("save").hidden = true;
  } catch (error) {
    const isSignedOut = error.status === 401 || error.status === 403;
    find("sign-in").hidden = !isSignedOut;
    say("sending", isSignedOut ? words.signedOut : "");
    if (isSignedOut) return;
    setSent(false);
    say("problem", error.message);
    find("problem").focus();
  }
}

flow.addEventListener("click", (event) => {
  const button = event.target.closest(".btn");
  if (button?.ariaDisabled) event.preventDefault();
  else if (button?.dataset.do) acts[button.dataset.do](button);
});
form.addEventListener("input", remember);
form.addEventListener("submit", (event) => {
  event.preventDefault();
  if (!draft.isSent && form.reportValidity()) send();
});
document.getElementById("camera").addEventListener("change", ({ target }) => {
  changePhotos([...draft.photos, ...target.files]);
  target.value = "";
});

const unfinished = await kept.load();
if (!unfinished) {
  acts.discard();
} else if (unfinished.isSent) {
  acts.resume();
  send();
} else {
  find("started").textContent = new Date(unfinished.started).toLocaleString(document.documentElement.lang, { dateStyle: "medium", timeStyle: "short" });
  reveal("resume");
}
