// The controls set the address, and the address sets what is shown.
const STEP = 24;
let limit = STEP;

function elsewhere(view) {
  const has = (kind) => (kind === "reasons" ? matchingReasons : matchingPairs)({ ...view, kind, category: "", group: "" }).length;
  const links = [...$("kind").options].filter((option) => has(option.value))
    .map((option) => element("a", { href: addressOf({ kind: option.value, word: view.word }) }, option.text));
  return links.length ? [" See: ", ...links.flatMap((link) => [link, ". "])] : [];
}

function show() {
  const view = viewInAddress(), isReasons = view.kind === "reasons";
  for (const [id, name] of Object.entries(CONTROLS)) if ($(id).value !== view[name]) $(id).value = view[name];
  $("category").hidden = isReasons;
  $("group").hidden = !isReasons || $("group").length === 1;
  const chosen = data.reasons.find((reason) => reason.group === view.group && keyOf(reason) === view.finding);
  if (chosen) {
    $("status").replaceChildren();
    $("more").hidden = true;
    return showFinding(view, chosen);
  }
  const { found, status } = (isReasons ? showReasons : showPairs)(view, limit);
  const nothing = isReasons && !data.reasons.length ? "This corpus gave no finding: more text may." : "Nothing here matches.";
  $("status").replaceChildren(...(found ? [status] : [nothing, ...elsewhere(view)]));
  $("more").hidden = found <= limit;
}

function arrive() {
  limit = STEP;
  show();
}

const CONTROLS = { search: "word", kind: "kind", category: "category", group: "group" };
for (const [id, name] of Object.entries(CONTROLS)) {
  $(id).oninput = () => {
    const before = viewInAddress();
    const isStillTyping = id === "search" && before.word && !before.finding;
    history[isStillTyping ? "replaceState" : "pushState"](null, "", addressOf({ ...before, [name]: $(id).value, finding: "" }));
    arrive();
  };
}
const addOptions = (id, values) => [...new Set(values)].filter(Boolean).sort().forEach((value) => $(id).append(new Option(value)));
addOptions("words", [...reasonWords, ...pairWords]);
addOptions("category", data.nodes.map((node) => node.category));
addOptions("group", data.reasons.map((reason) => reason.group));
$("note").textContent = data.graph.note;
$("more").onclick = () => {
  limit += STEP;
  show();
};
window.onhashchange = arrive;
arrive();
