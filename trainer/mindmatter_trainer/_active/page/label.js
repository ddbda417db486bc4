// Words and examples come from users' files: they are only ever set as text.
const $ = (id) => document.getElementById(id);
const annotator = new URLSearchParams(location.search).get("annotator");
const KEYS = "1234567890abcdefghijklmnopqrt";
let state, busy, poll, drawing;

function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

async function post(action, fields) {
  const response = await fetch(`api/${action}`, {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify({ annotator, settling: $("settling").checked, ...fields }),
  });
  const reply = await response.json();
  if (!response.ok) throw new RangeError(reply.error.message);
  return reply;
}

async function act(action, fields) {
  if (busy) return; // a second key press must not label a word that was never seen
  busy = true;
  clearTimeout(poll);
  try {
    state = await post(action, fields);
    $("error").textContent = "";
  } catch (error) {
    const refused = error instanceof RangeError;
    $("error").textContent = refused ? error.message : "The server did not answer, so that was not saved. Is it running?";
    if (refused) state = await post("state").catch(() => state);
  }
  busy = false;
  if (state) show();
  if (!state?.ask) poll = setTimeout(() => act("state"), 1000);
}

const answer = (label) => state?.ask && act("answer", { ask: state.ask.id, label });

function choice(key, text, label) {
  const properties = { className: label ? "label" : "", onclick: () => answer(label) };
  return element("button", properties, element("kbd", {}, key.toUpperCase()), ` ${text}`);
}

function show() {
  const { task, ask, progress } = state;
  $("task").textContent = task.name;
  $("guideline").textContent = task.guideline;
  $("message").textContent = state.message;
  $("role").hidden = state.annotators < 2;
  $("card").hidden = !ask;
  $("finish").disabled = $("undo").disabled = state.training;
  if (ask) {
    $("word").textContent = ask.word;
    $("pos").textContent = [ask.pos, ask.test && "test set"].filter(Boolean).join(" · ");
    $("glosses").replaceChildren(...ask.glosses.map((gloss) => element("li", {}, gloss)));
    $("examples").textContent = ask.examples && `In the corpus: ${ask.examples}`;
    $("votes").textContent = ask.votes.map(([name, label]) => `${name} said ${label}.`).join(" ");
    $("choices").replaceChildren(...task.labels.map((label, n) => choice(KEYS[n] ?? "", label, label)), choice("s", "Skip", null));
  }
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
  clearTimeout(drawing);
  if (!state.training) drawing = setTimeout(drawCurve, 300);
}

async function drawCurve() {
  const curve = await post("curve").catch(() => null);
  if (!curve) return;
  const [most, last] = curve.points.at(-1) ?? [];
  const points = curve.points.map(([labels, score]) => `${30 + (280 * labels) / most},${130 - 120 * score}`);
  $("curve").setAttribute("points", [...points, ...points.slice(-1)].join(" "));
  $("extent").textContent = most ? `${most} labels` : "";
  $("measure").textContent = most ? `${curve.measure}: ${last.toFixed(2)}` : "It starts once there is a model to score.";
  $("hint").textContent = curve.hint ?? "";
}

if (annotator) {
  document.querySelector("main").hidden = false;
  $("who").textContent = annotator;
  $("undo").onclick = () => act("undo");
  $("finish").onclick = () => act("finish");
  $("settling").onchange = () => act("state");
  document.addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey || event.repeat || !state) return;
    const key = event.key.toLowerCase();
    const label = key.length === 1 && state.task.labels[KEYS.indexOf(key)];
    if (label) answer(label);
    else if (key === "s") answer(null);
    else if (key === "u") act("undo");
  });
  act("state");
} else {
  $("sign-in").hidden = false;
}
