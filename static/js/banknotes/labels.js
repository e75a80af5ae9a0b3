// Reads the chosen table's labels, so that the examiner can say which one means genuine.
import { api } from "../intaglio.js";

const question = document.querySelector("[data-inspect]");
const fault = document.querySelector("[data-fault]");
const { table, label, genuine, all_genuine: allGenuine } = question.form.elements;

function answer(choice) {
  label.value = choice?.column ?? "";
  genuine.value = choice?.value ?? "";
  allGenuine.checked = choice === null;
}

function option(words, choice) {
  const radio = Object.assign(document.createElement("input"), { type: "radio", name: "meaning", className: "form-check-input" });
  radio.addEventListener("change", () => answer(choice));
  const line = Object.assign(document.createElement("label"), { className: "form-check" });
  line.append(radio, words);
  return line;
}

table.addEventListener("change", async () => {
  const [file] = table.files;
  question.hidden = true;
  fault.textContent = "";
  answer(undefined); // Another table may follow another convention.
  if (!file) return;
  const body = new FormData();
  body.append("table", file);
  try {
    const { labels } = await api(question.dataset.inspect, body);
    if (file !== table.files[0]) return;
    const options = labels.map((one) => option(question.dataset.wording.replace(/\{(\w+)\}/g, (_, key) => one[key]), one));
    question.querySelector("[data-labels]").replaceChildren(...options, option(question.dataset.all, null));
    question.hidden = false;
  } catch (error) {
    fault.textContent = error.message;
  }
});
