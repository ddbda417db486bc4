// The edges that count pairs of words. One that scores zero or less is no commoner than chance, so it is not drawn.
const nodes = new Map(data.nodes.map((node) => [node.id, node]));
const labelOf = (id) => nodes.get(id).label;
const pairWords = new Set(data.nodes.filter((node) => node.kind === "word").map((node) => node.label));
const edges = data.edges.filter((edge) => edge.score > 0).sort((a, b) => b.score - a.score || b.count - a.count);

function matchingPairs(view) {
  const fits = matcher(view.word, pairWords);
  return edges.filter((edge) => edge.kind === view.kind && (!view.category || edge.category === view.category)
    && (fits(labelOf(edge.source)) || fits(labelOf(edge.target))));
}

function pairItem(edge) {
  const facts = [`count ${count(edge.count)}`, `score ${edge.score.toFixed(1)}`, edge.attribute ?? edge.category];
  const title = element("summary", {}, `${labelOf(edge.source)} → ${labelOf(edge.target)} `, element("small", {}, facts.filter(Boolean).join(", ")));
  return element("li", {}, element("details", {}, title, ...edge.examples.map((text) => element("blockquote", {}, text))));
}

function showPairs(view, limit) {
  const found = matchingPairs(view), shown = found.slice(0, limit);
  const boxes = new Map();
  const boxFor = (side, id) => {
    boxes.set(`${side} ${id}`, element("a", { class: "box", href: addressOf({ ...view, word: labelOf(id) }) }, labelOf(id)));
    return `${side} ${id}`;
  };
  const links = shown.map((edge) => ({ source: boxFor("from", edge.source), target: boxFor("to", edge.target) }));
  const picture = element("div", { class: "picture" });
  $("view").replaceChildren(element("div", { class: "pairs" }, element("ol", { id: "edges" }, ...shown.map(pairItem)), element("div", {}, picture)));
  if (links.length) drawGraph(picture, boxes, links, { rankdir: "LR", nodesep: 4, edgesep: 2, ranksep: innerWidth < 760 ? 70 : 200 });
  return { found: found.length, status: `The ${shown.length} strongest of ${count(found.length)} edges. Open one for its sentences, or choose a word.` };
}
