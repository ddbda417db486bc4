import { $, ask } from "./common.js";
import { sentenceView } from "./sentences.js";
import { wordsView } from "./words.js";

let info, latest;

async function classify() {
  const mine = (latest = {}), isText = $("form").elements.mode.value === "text";
  $("text").hidden = !isText;
  $("words").hidden = $("pos-field").hidden = isText;
  try {
    if (!info) {
      info = await ask("info");
      $("model").textContent = info.model;
      $("task").replaceChildren(...info.tasks.map((task) => new Option(task.name)));
    }
    const task = info.tasks.find((one) => one.name === $("task").value);
    $("guideline").textContent = task.guideline || "This task has no guideline.";
    for (const option of $("pos").options) option.disabled = Boolean(option.value) && !task.pos.includes(option.value);
    if ($("pos").selectedOptions[0].disabled) $("pos").value = "";
    const nodes = await (isText
      ? sentenceView($("text").value, task, info.tasks)
      : wordsView($("words").value, task, info.tasks, $("pos").value));
    if (mine !== latest) return;
    $("results").replaceChildren(...nodes);
    $("error").textContent = "";
  } catch (error) {
    if (mine === latest) $("error").textContent = error.message;
  }
  $("results").classList.toggle("stale", Boolean($("error").textContent));
}

$("form").onsubmit = (event) => {
  event.preventDefault();
  classify();
};
for (const control of [$("task"), $("pos"), ...$("form").elements.mode]) control.onchange = classify;
for (const box of [$("text"), $("words")]) {
  box.onkeydown = (event) => {
    if (event.key === "Enter" && !event.shiftKey && !event.isComposing) $("form").onsubmit(event);
  };
}
classify();
