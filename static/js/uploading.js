// Forms with files or long work are sent by script, since a browser tells a page nothing of its own requests.

import { beginWait } from "./waiting.js";

const chosenFiles = (form) => [...form.querySelectorAll("[type=file]")].filter((input) => input.files.length);

const words = document.querySelector("[data-waiting]").dataset;
const POLL = 400; // ms

export const isLong = (form) => form.matches("[data-stoppable]") || chosenFiles(form).length > 0;

/** Once the server has all of a request, only the server can say how far it is, or stop it. */
async function followServer(request, name, wait, token) {
  const query = new URLSearchParams({ wait: name });
  // As polls, these renew no session, and so need no write while the work holds the database.
  const headers = { "X-CSRFToken": token, "X-Polling": "1" };
  const ask = (url, options) => fetch(url, { headers, ...options }).then((response) => response.json()).catch(() => ({}));
  const stop = () => {
    wait.update({ doing: "stopping", cancel: undefined });
    ask(words.stopUrl, { method: "POST", body: query });
  };
  wait.update({ doing: "working", share: undefined, cancel: undefined });
  for (;;) {
    await new Promise((wake) => setTimeout(wake, POLL));
    if (request.readyState === request.DONE) return;
    const { progress } = await ask(`${words.progressUrl}?${query}`);
    // A bar that stands at nought looks stuck, so it shows no share until there is one.
    if (typeof progress === "number") wait.update({ share: progress || undefined, cancel: wait.doing === "stopping" ? undefined : stop });
  }
}

/** Resolves to the address to go to, or to nothing if the page stays: cancelled, refused or cut off. */
export async function upload(form, submitter) {
  const request = new XMLHttpRequest();
  const wait = beginWait(() => request.abort());
  let isCancelled = false;
  const name = crypto.getRandomValues(new Uint32Array(4)).join("-");
  // Signing in again in another tab changes the token.
  const token = document.cookie.match(/\bcsrftoken=(\w+)/)?.[1] ?? "";
  request.upload.onprogress = ({ loaded, total }) => wait.update({ doing: "sending", share: loaded / total });
  request.upload.onload = () => followServer(request, name, wait, token);
  request.onabort = () => (isCancelled = true);
  request.responseType = "document";
  request.open("POST", form.getAttribute("action") ?? location.href);
  request.setRequestHeader("X-Wait", name);
  const entries = new FormData(form, submitter);
  entries.set("csrfmiddlewaretoken", token);
  request.send(entries);
  await new Promise((ended) => (request.onloadend = ended));
  wait.end();
  if (isCancelled) return;
  const [next, page] = [request.getResponseHeader("X-Go-To"), request.response];
  if (next) return next;
  if (request.status <= 400 && page?.querySelector(".content main")) return show(page, form);
  // Whatever else went wrong, the entries stay in the form.
  const reason = request.status === 200 ? words.signedOut : page?.querySelector("main p")?.textContent;
  const notice = Object.assign(document.createElement("p"), { className: "alert alert-danger", role: "alert", tabIndex: -1 });
  notice.textContent = reason ?? words.unanswered;
  form.querySelector(":scope > p[role=alert]")?.remove();
  form.prepend(notice);
  notice.focus();
}

/** The form again with its errors. The files stay chosen, and the page's own scripts start afresh. */
async function show(page, form) {
  const scripts = [...page.querySelectorAll("script[type=module]:not([src$='/intaglio.js'])")];
  const chosen = chosenFiles(form).map(({ id, files }) => ({ id, files }));
  history.replaceState(null, "", page.URL); // Its form is sent to the page's own address.
  document.querySelector("main").replaceWith(page.querySelector("main"));
  await Promise.all(scripts.map((script) => import(`${script.src}#${Date.now()}`)));
  for (const { id, files } of chosen) {
    const input = document.getElementById(id);
    if (!input) continue;
    input.files = files;
    input.dispatchEvent(new Event("change", { bubbles: true }));
  }
  document.querySelector("[data-errors]")?.focus();
}
