import { $, Refusal, annotator, element, post } from "./api.js";
import { drawCurve, showHistory, showProgress } from "./aside.js";

const KEYS = "1234567890abcdefghijklmnopqrt";
const SLOW_MS = 1500;
let state, busy, poll, drawing;

async function act(action, fields) {
  // A second key press must not label a word that was never seen.
  if (busy && action === "answer") return;
  while (busy) await busy;
  clearTimeout(poll);
  const slow = setTimeout(() => ($("offline").textContent = "Waiting for the server. Keys do nothing until it answers."), SLOW_MS);
  await (busy = send(action, fields).finally(() => (busy = null)));
  clearTimeout(slow);
  if (state) show();
  if (!state?.ask || $("offline").textContent) poll = setTimeout(() => act("state"), 1000);
}

async function send(action, fields) {
  try {
    state = await post(action, fields);
    $("offline").textContent = "";
    if (action !== "state") $("error").textContent = "";
  } catch (error) {
    if (error instanceof Refusal) {
      $("offline").textContent = "";
      $("error").textContent = error.message;
      state = await post("state").catch(() => state);
    } else {
      $("offline").textContent = "The server does not answer. If it has stopped, run `mindmatter label` again: this page will go on.";
      if (action !== "state") $("error").textContent = "The server did not answer, so that may not have been saved.";
    }
  }
}

const give = (ask, label) => act("answer", { ask: ask.id, word: ask.word, label });
const answer = (label) => state?.ask && give(state.ask, label);
const refreshHistory = () => showHistory(state.task.labels, async (ask, label) => { await busy; give(ask, label); });

function choice(key, text, label) {
  // The second click of a double click would label the next word unseen.
  const properties = { className: label ? "label" : "", onclick: (event) => event.detail < 2 && answer(label) };
  return element("button", properties, element("kbd", {}, key.toUpperCase()), ` ${text}`);
}

function showWord(ask) {
  $("word").textContent = ask.word;
  $("word").parentElement.classList.toggle("long", ask.word.length > 10);
  $("pos").textContent = [ask.pos, ask.test && "test set"].filter(Boolean).join(" · ");
  $("glosses").replaceChildren(...ask.glosses.map((gloss) => element("li", {}, gloss)));
  $("examples").textContent = ask.examples && `In the corpus: ${ask.examples}`;
  $("votes").textContent = ask.votes.map(([name, label]) => `${name} said ${label}.`).join(" ");
}

function show() {
  const { task, ask } = state;
  $("task").textContent = task.name;
  $("guideline").textContent = task.guideline;
  $("message").textContent = state.message;
  $("role").hidden = state.annotators < 2;
  $("card").hidden = $("about").hidden = !ask;
  if (!$("choices").children.length) { // made once, so that a button keeps the focus
    $("choices").append(...task.labels.map((label, n) => choice(KEYS[n] ?? "", label, label)), choice("s", "Skip", null));
  }
  if (ask) showWord(ask);
  $("finish").ariaDisabled = $("undo").ariaDisabled = state.training;
  $("training").hidden = !state.training;
  $("trained").value = state.share_done;
  $("left").textContent = state.seconds_left === null ? "Starting…" : `About ${state.seconds_left} s left.`;
  showProgress(state.progress);
  clearTimeout(drawing);
  if (!state.training) drawing = setTimeout(() => { refreshHistory(); drawCurve(); }, 200);
}

function onKey(event) {
  const typing = event.target.matches("#search, select") || $("confirm").open;
  if (typing || event.ctrlKey || event.metaKey || event.altKey || !state) return;
  if (event.repeat) return event.key === "Enter" && event.preventDefault();
  const key = event.key.toLowerCase();
  const label = key.length === 1 && state.task.labels[KEYS.indexOf(key)];
  if (label) answer(label);
  else if (key === "s") answer(null);
  else if (key === "u") act("undo");
}

function confirmFinish() {
  if (state.training) return;
  $("plan").textContent = state.finish;
  $("confirm").returnValue = "";
  $("confirm").showModal();
}

function changeRole() {
  const address = new URL(location);
  if ($("settling").checked) address.searchParams.set("settling", "1");
  else address.searchParams.delete("settling");
  history.replaceState(null, "", address);
  act("state");
}

if (annotator) {
  document.querySelector("main").hidden = false;
  $("who").textContent = annotator;
  $("settling").checked = new URLSearchParams(location.search).has("settling");
  $("settling").onchange = changeRole;
  $("undo").onclick = (event) => event.detail < 2 && act("undo");
  $("finish").onclick = confirmFinish;
  $("confirm").onclose = () => $("confirm").returnValue === "train" && act("finish");
  $("cancel").onclick = () => act("cancel");
  $("search").oninput = refreshHistory;
  document.addEventListener("keydown", onKey);
  act("state");
} else {
  $("sign-in").hidden = false;
  $("sign-in").elements.annotator.focus();
}
