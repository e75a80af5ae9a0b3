// What every page needs: one submission a form, and progress for whatever takes a while.

import { isLong, upload } from "./uploading.js";
import { beginWait } from "./waiting.js";

/** Call the API as the signed-in user. With a body it posts; a refusal throws, with the server's words. */
export async function api(url, body) {
  const headers = { "X-CSRFToken": document.body.dataset.csrf };
  const isJson = body !== undefined && !(body instanceof FormData);
  if (isJson) headers["Content-Type"] = "application/json";
  const request = { method: body ? "POST" : "GET", headers, body: isJson ? JSON.stringify(body) : body };
  const response = await fetch(url, request).finally(beginWait().end);
  // A proxy refuses in HTML, not JSON.
  const answer = await (response.ok ? response.json() : response.json().catch(() => [`${response.status} ${response.statusText}`]));
  if (!response.ok) throw Object.assign(new Error(Object.values(answer).flat().join(" ")), { status: response.status });
  return answer;
}

let leaving, watch;
let isTouched = false;

/** A download leaves the page in place, so only the server's cookie tells that the wait is over. */
function leave(canCancel) {
  leaving?.end();
  leaving = beginWait(canCancel ? () => stay(stop()) : undefined);
  document.cookie = "downloading=; max-age=0; path=/";
  clearInterval(watch);
  watch = setInterval(() => document.cookie.includes("downloading=1") && stay(), 200);
}

function stay() {
  clearInterval(watch);
  leaving?.end();
  leaving = undefined;
  for (const form of document.querySelectorAll("form[aria-busy]")) form.ariaBusy = null;
}

addEventListener("click", (event) => {
  const link = event.target.closest?.("a[href]");
  const isElsewhere = event.ctrlKey || event.metaKey || event.shiftKey || link?.target || link?.download;
  if (!link || event.defaultPrevented || isElsewhere || link.origin !== location.origin) return;
  if (!link.hash || link.pathname + link.search !== location.pathname + location.search) leave(true);
});

addEventListener("submit", async (event) => {
  const form = event.target;
  if (event.defaultPrevented || form.method === "dialog") return;
  if (form.method === "get") return form.target || leave(true);
  if (form.ariaBusy) return event.preventDefault();
  form.ariaBusy = "true";
  if (!isLong(form)) return leave(false);
  event.preventDefault();
  const next = await upload(form, event.submitter);
  if (!next) return stay();
  leave(false);
  location.assign(next);
});

addEventListener("pageshow", ({ persisted }) => persisted && stay());
addEventListener("input", () => (isTouched = true));

document.querySelector("[data-errors]")?.focus();

async function follow(box) {
  for (let pause = 150; ; pause = Math.min(pause * 1.3, 2000)) {
    await new Promise((wake) => setTimeout(wake, pause));
    const response = await fetch(box.dataset.progress, { headers: { "X-Polling": "1" } }).catch(() => null);
    if (!response || response.status >= 500) continue;
    const now = await response.json();
    if (now.state !== "queued" && now.state !== "running") break;
    if (now.progress) box.querySelector("progress").value = now.progress;
    if (now.step) box.querySelector("[data-step]").textContent = now.step;
    box.querySelector("[data-no-worker]")?.toggleAttribute("hidden", !now.no_worker);
  }
  // A reload would lose what was typed, or undo a click that is on its way.
  if (!isTouched && !leaving && !document.querySelector("form[aria-busy]")) return location.reload();
  box.replaceChildren(document.querySelector("template[data-ended]").content.cloneNode(true));
}
document.querySelectorAll("[data-progress]").forEach(follow);
