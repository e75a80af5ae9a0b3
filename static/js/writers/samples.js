// A page's samples: changed at once on the screen, saved in order, and kept in step with a colleague's work.

import { api } from "../intaglio.js";
import { boxOf } from "./geometry.js";

const POLL = 3000;
const RETRY = 2000;
export const pause = (milliseconds) => new Promise((wake) => setTimeout(wake, milliseconds));

/** Fires "change", and "refusal" with the error as its detail. */
export class Samples extends EventTarget {
  resolution = {};
  pending = 0;
  offline = false;
  #all = [];
  #undoable = [];
  #saving = Promise.resolve();
  #writes = 0;
  #revision = "";

  constructor(page) {
    super();
    this.page = page;
    addEventListener("beforeunload", (event) => this.pending && event.preventDefault());
  }

  get kept() {
    return this.#all.filter((sample) => !sample.removed);
  }

  get canUndo() {
    return this.#undoable.length > 0;
  }

  cut(fields) {
    const sample = { ...fields, box: boxOf(fields.outline), removed: false };
    this.#all.push(sample);
    this.#undoable.push({ sample, before: { removed: true } });
    this.#save(sample, async () => {
      const saved = await api(`${this.page.pageUrl}cut/`, fields);
      Object.assign(sample, { id: saved.id, version: saved.version });
      if (saved.cut_by !== this.page.user) this.#forget(sample);
    });
    return sample;
  }

  change(sample, changes) {
    const before = Object.fromEntries(Object.keys(changes).map((name) => [name, sample[name]]));
    this.#undoable.push({ sample, before });
    this.#amend(sample, changes);
  }

  /** Returns the sample whose last change was taken back. */
  undo() {
    const last = this.#undoable.pop();
    if (last) this.#amend(last.sample, last.before);
    return last?.sample;
  }

  async keepInStep() {
    for (;;) {
      await pause(POLL);
      if (!document.hidden) await this.refresh().catch(() => {}); // The next save reports any trouble.
    }
  }

  async refresh() {
    const writes = this.#writes;
    if (this.pending) return;
    const url = `${this.page.pageUrl}samples/?revision=${this.#revision}`;
    const now = await (await fetch(url, { headers: { "X-Polling": "1" } })).json();
    if (!now.samples || writes !== this.#writes) return;
    const theirs = new Map(now.samples.map((sample) => [sample.id, sample]));
    for (const sample of this.#all) {
      const saved = theirs.get(sample.id);
      // Undo must never take back what a colleague did.
      if (saved ? saved.version !== sample.version : !sample.removed) this.#forget(sample);
      Object.assign(sample, saved, { removed: !saved });
      theirs.delete(sample.id);
    }
    for (const sample of theirs.values()) this.#all.push({ ...sample, box: boxOf(sample.outline), removed: false });
    this.#revision = now.revision;
    this.resolution = { dpi: now.dpi, origin: now.dpi_origin };
    this.#changed();
  }

  #amend(sample, changes) {
    Object.assign(sample, changes);
    this.#save(sample, async () => {
      if (!sample.id) return; // Its cut was refused.
      const saved = await api(`${this.page.samplesUrl}${sample.id}/change/`, { ...changes, version: sample.version });
      sample.version = saved.version;
    });
  }

  #save(sample, send) {
    this.pending++;
    this.#writes++;
    this.#changed();
    this.#saving = this.#saving.then(async () => {
      try {
        await this.#untilAnswered(send);
      } catch (error) {
        this.#forget(sample);
        this.#revision = "";
        if (!sample.id) sample.removed = true;
        this.dispatchEvent(new CustomEvent("refusal", { detail: { error, sample } }));
      }
      this.pending--;
      this.offline = false;
      this.#changed();
      if (this.#revision === "") await this.refresh().catch(() => {});
    });
  }

  async #untilAnswered(send) {
    for (;;) {
      try {
        return await send();
      } catch (error) {
        if (!(error instanceof TypeError)) throw error; // That is how fetch says that there is no connection.
        this.offline = true;
        this.#changed();
        await pause(RETRY);
      }
    }
  }

  #forget(sample) {
    this.#undoable = this.#undoable.filter((step) => step.sample !== sample);
  }

  #changed() {
    this.dispatchEvent(new Event("change"));
  }
}
