// What every page needs: one submission a form, and progress for work that is still running.

/** Call the API as the signed-in user. With a body it posts; a refusal throws, with the server's words. */
export async function api(url, body) {
  const headers = { "X-CSRFToken": document.body.dataset.csrf };
  const isJson = body !== undefined && !(body instanceof FormData);
  if (isJson) headers["Content-Type"] = "application/json";
  const response = await fetch(url, { method: body ? "POST" : "GET", headers, body: isJson ? JSON.stringify(body) : body });
  // A proxy refuses in HTML, not JSON.
  const answer = await (response.ok ? response.json() : response.json().catch(() => [`${response.status} ${response.statusText}`]));
  if (!response.ok) throw Object.assign(new Error(Object.values(answer).flat().join(" ")), { status: response.status });
  return answer;
}

addEventListener("submit", (event) => {
  const form = event.target;
  if (form.method !== "post" || event.defaultPrevented) return;
  if (form.ariaBusy) return event.preventDefault();
  form.ariaBusy = "true";
  event.submitter?.insertAdjacentHTML("afterbegin", '<span class="spinner-border spinner-border-sm me-2" data-busy></span>');
});

addEventListener("pageshow", () => {
  for (const form of document.querySelectorAll("form[aria-busy]")) form.ariaBusy = null;
  for (const spinner of document.querySelectorAll("[data-busy]")) spinner.remove();
});

document.querySelector("[data-errors]")?.focus();

async function follow(box) {
  for (let pause = 150; ; pause = Math.min(pause * 1.3, 2000)) {
    await new Promise((wake) => setTimeout(wake, pause));
    const response = await fetch(box.dataset.progress, { headers: { "X-Polling": "1" } }).catch(() => null);
    if (!response || response.status >= 500) continue;
    const now = await response.json();
    if (now.state !== "queued" && now.state !== "running") return location.reload();
    if (now.progress) box.querySelector("progress").value = now.progress;
    if (now.step) box.querySelector("[data-step]").textContent = now.step;
    box.querySelector("[data-no-worker]")?.toggleAttribute("hidden", !now.no_worker);
  }
}
document.querySelectorAll("[data-progress]").forEach(follow);
