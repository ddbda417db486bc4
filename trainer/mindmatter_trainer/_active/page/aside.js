// What stands beside the word: progress, the learning curve and the history.
import { $, element, post } from "./api.js";

export function showProgress(progress) {
  $("summary").textContent = [
    `${progress.labels} labels. Iteration ${progress.iteration} of ${progress.iterations}:`,
    `${progress.asked} of at most ${progress.max_asks} asked.`,
    progress.test[1] && `Test set: ${progress.test[0]} of ${progress.test[1]}.`,
    progress.unsettled && `${progress.unsettled} await another answer, ${progress.disputes} disputed.`,
  ].filter(Boolean).join(" ");
  $("quotas").replaceChildren(...progress.quotas.map(([label, value, max]) =>
    element("label", {}, `${label} ${value}/${max}`, element("progress", { max, value }))));
  $("agreement").textContent = progress.agreement ?? "";
  $("notices").replaceChildren(...progress.notices.map((notice) => element("li", {}, notice)));
}

export async function drawCurve() {
  const curve = await post("curve").catch(() => null);
  if (!curve) return;
  const [most, last] = curve.points.at(-1) ?? [];
  const points = curve.points.map(([labels, score]) => `${30 + (280 * labels) / most},${130 - 120 * score}`);
  $("curve").setAttribute("points", [...points, ...points.slice(-1)].join(" "));
  $("extent").textContent = most ? `${most} labels` : "";
  $("measure").textContent = most ? `${curve.measure}: ${last.toFixed(2)}` : "It starts once there is a model to score.";
  $("hint").textContent = curve.hint ?? "";
}

export async function showHistory(labels, change) {
  const search = $("search").value;
  const history = await post("history", { search }).catch(() => null);
  if (!history || search !== $("search").value) return;
  const focused = document.activeElement.id;
  $("history").replaceChildren(...history.answers.map((answer) => {
    const options = [...labels, ""].map((value) => element("option", { value }, value || "(skipped)"));
    const menu = element("select", { id: `answer-${answer.id}` }, ...options);
    menu.value = answer.label ?? "";
    menu.onchange = () => change(answer, menu.value || null);
    return element("label", {}, `${answer.word} (${answer.pos ?? "own gloss"})`, menu);
  }));
  if (focused.startsWith("answer-")) ($(focused) ?? $("search")).focus();
  const hidden = history.count - history.answers.length;
  $("more").textContent = hidden ? `${hidden} more: search to find them.` : history.count ? "" : "No answers to show.";
}
