// Words and sentences come from the corpus: they are only ever set as text.
const $ = (id) => document.getElementById(id);
const data = JSON.parse($("data").textContent);
const inflections = new Map(Object.entries(data.inflections));
const count = (number) => number.toLocaleString("en");

function element(tag, attributes, ...children) {
  const isShape = ["svg", "path", "marker"].includes(tag);
  const node = isShape ? document.createElementNS("http://www.w3.org/2000/svg", tag) : document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}

// The address holds the whole view, so Back, a reload and a shared link all keep it.
function viewInAddress() {
  const hash = location.hash.slice(1);
  const given = new URLSearchParams(hash && !hash.includes("=") ? `kind=association&word=${hash}` : hash);
  const first = data.reasons.length ? "reasons" : "association";
  return { kind: first, word: "", category: "", group: "", ...Object.fromEntries(given) };
}

function addressOf(view) {
  return `#${new URLSearchParams(Object.entries(view).filter(([, value]) => value))}`;
}

// A whole word, in any form, finds itself. Anything else finds the words that it begins.
function matcher(typed, words) {
  const query = typed.trim().toLowerCase();
  const lemma = words.has(query) ? query : inflections.get(query);
  return (word) => (lemma ? word === lemma : word.startsWith(query));
}

// Boxes are HTML, so that their text keeps its size and links take the keyboard. dagre places them.
function drawGraph(picture, boxes, links, layout) {
  const graph = new dagre.graphlib.Graph().setGraph(layout);
  picture.replaceChildren(...boxes.values());
  for (const [id, box] of boxes) graph.setNode(id, { width: box.offsetWidth + 1, height: box.offsetHeight });
  for (const { source, target } of links) graph.setEdge(source, target, {});
  dagre.layout(graph);
  for (const [id, box] of boxes) {
    const { x, y, width, height } = graph.node(id);
    Object.assign(box.style, { left: `${x - width / 2}px`, top: `${y - height / 2}px` });
  }
  const lines = links.map(({ source, target }) => {
    const [from, to] = [graph.node(source), graph.node(target)];
    const ends = layout.rankdir === "LR"
      ? [from.x + from.width / 2, from.y, to.x - to.width / 2, to.y]
      : [from.x, from.y + from.height / 2, to.x, to.y - to.height / 2];
    return element("path", { d: `M${ends.join(" ")}`, "marker-end": "url(#arrow)" });
  });
  const arrow = element("marker", { id: "arrow", refX: 4, refY: 2, markerWidth: 4, markerHeight: 4, orient: "auto" },
    element("path", { d: "M0 0L4 2L0 4z" }));
  const { width, height } = graph.graph();
  picture.prepend(element("svg", { width, height, "aria-hidden": true }, arrow, ...lines));
  Object.assign(picture.style, { width: `${width}px`, height: `${height}px` });
}
