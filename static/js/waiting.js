// The one sign of a wait. It appears only when the wait is long enough to be felt.

const FELT = 600; // ms
const sign = document.querySelector("[data-waiting]");
const waits = new Set();

function paint() {
  const wait = [...waits].findLast((one) => one.isFelt);
  sign.hidden = !wait;
  if (!wait) return;
  const [bar, button] = [sign.querySelector("progress"), sign.querySelector("button")];
  if (wait.share === undefined) bar.removeAttribute("value");
  else bar.value = wait.share;
  sign.querySelector("span").textContent = sign.dataset[wait.doing ?? "working"];
  button.hidden = !wait.cancel;
  button.onclick = wait.cancel;
}

/** Begin a wait. `cancel` stops the work, `share` is the part done, and `doing` names the words to show. */
export function beginWait(cancel) {
  const wait = {
    cancel,
    update(changes) {
      Object.assign(wait, changes);
      paint();
    },
    end() {
      waits.delete(wait);
      paint();
    },
  };
  waits.add(wait);
  setTimeout(() => wait.update({ isFelt: true }), FELT);
  return wait;
}
