// What the user typed is only ever set as text.
const $ = (id) => document.getElementById(id);
const MOST_WORDS = 100;
let info, latest;

function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children.filter(Boolean));
  return node;
}

async function ask(path, body) {
  const headers = $("key").value ? { Authorization: `Bearer ${$("key").value}` } : {};
  const response = await fetch(path, { method: body ? "POST" : "GET", headers, body: JSON.stringify(body) });
  const reply = await response.json();
  if (response.status === 401) $("key").hidden = false;
  if (!response.ok) throw new Error(reply.error.message);
  return reply;
}

const bar = (label, value, chosen) =>
  element("div", { className: chosen ? "bar chosen" : "bar" }, label, element("progress", { value }), value.toFixed(2));

const bars = (task, { probabilities, label }) =>
  element("div", {}, element("h3", {}, task),
    ...Object.entries(probabilities).map(([name, value]) => bar(name, value, name === label)));

function card(replies, index, senses) {
  const { word, lemma, pos, label, source } = replies[0].results[index];
  const about = { wordnet: `${lemma}, ${pos}`, guess: "not in WordNet: guessed from its spelling" }[source] ?? "unknown";
  const rows = senses.map((sense) =>
    element("li", {}, element("span", {}, sense.gloss), bar(sense.label, sense.probabilities[sense.label], sense.label === label)));
  return element("article", {},
    element("h2", {}, word, " ", element("small", {}, about)),
    label && element("div", { className: "tasks" }, ...replies.map((reply) => bars(reply.task, reply.results[index]))),
    rows.length && element("details", { open: rows.length <= 4 },
      element("summary", {}, rows.length === 1 ? "1 sense" : `${rows.length} senses`), element("ol", {}, ...rows)));
}

async function classify() {
  const mine = (latest = {});
  try {
    if (!info) {
      info = await ask("info");
      $("model").textContent = info.model;
      $("task").replaceChildren(...info.tasks.filter((task) => !task.refines).map((task) => new Option(task.name)));
    }
    const text = $("words").value;
    const words = text.split(text.includes(",") ? "," : /\s+/).map((word) => word.trim()).filter(Boolean);
    if (words.length > MOST_WORDS) throw new Error(`This page shows ${MOST_WORDS} words at most. The API takes more.`);
    const request = { words, task: $("task").value, pos: $("pos").value || null };
    const shown = info.tasks.filter((task) => [task.name, task.refines].includes(request.task));
    const [senses, ...replies] = await Promise.all([
      ask("senses", request),
      ...shown.map((task) => ask("classify", { ...request, task: task.name, guess: true })),
    ]);
    if (mine !== latest) return;
    $("results").replaceChildren(...words.map((_, index) => card(replies, index, senses.results[index].senses)));
    $("error").textContent = "";
  } catch (error) {
    $("results").replaceChildren();
    $("error").textContent = error.message;
  }
}

$("form").onsubmit = (event) => {
  event.preventDefault();
  classify();
};
$("task").onchange = $("pos").onchange = classify;
classify();
