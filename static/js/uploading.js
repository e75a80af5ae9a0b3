// Forms with files are sent by script, since a browser tells a page nothing of its own uploads.

import { beginWait } from "./waiting.js";

const chosenFiles = (form) => [...form.querySelectorAll("[type=file]")].filter((input) => input.files.length);

export const hasFiles = (form) => chosenFiles(form).length > 0;

/** Resolves to the address to go to, or to nothing if the page stays: cancelled, refused or cut off. */
export async function upload(form, submitter) {
  const request = new XMLHttpRequest();
  const wait = beginWait(() => request.abort());
  let isCancelled = false;
  request.upload.onprogress = ({ loaded, total }) => wait.update({ share: loaded / total });
  // Once the server has all of it, cancelling would only hide the answer.
  request.upload.onload = () => wait.update({ share: undefined, cancel: undefined });
  request.onabort = () => (isCancelled = true);
  request.responseType = "document";
  request.open("POST", form.getAttribute("action") ?? location.href);
  request.setRequestHeader("X-Upload", "1");
  const entries = new FormData(form, submitter);
  // Signing in again in another tab changes the token.
  entries.set("csrfmiddlewaretoken", document.cookie.match(/\bcsrftoken=(\w+)/)?.[1] ?? "");
  request.send(entries);
  await new Promise((ended) => (request.onloadend = ended));
  wait.end();
  if (isCancelled) return;
  const [next, page] = [request.getResponseHeader("X-Go-To"), request.response];
  if (next) return next;
  if (request.status <= 400 && page?.querySelector(".content main")) return show(page, form);
  // Whatever else went wrong, the entries stay in the form.
  const words = document.querySelector("[data-waiting]").dataset;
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
