// Words and sentences come from the corpus: they are only ever set as text.
const $ = (id) => document.getElementById(id);
const graph = JSON.parse($("data").textContent);
const nodes = new Map(graph.nodes.map((node) => [node.id, node]));
const words = new Set(graph.nodes.map((node) => node.label));
const edges = graph.edges
  .map((edge) => ({ ...edge, source: nodes.get(edge.source), target: nodes.get(edge.target) }))
  .sort((a, b) => b.score - a.score || b.count - a.count);
const PALETTE = ["#c2255c", "#d9480f", "#0b7285", "#1864ab", "#2b8a3e", "#7048e8"];
const categories = [...new Set(graph.nodes.map((node) => node.category).filter(Boolean))].sort();
const colour = (node) => (node.category ? PALETTE[categories.indexOf(node.category) % PALETTE.length] : "#495057");
const STEP = 30, ROW = 24;
let limit = STEP;

function element(tag, ...children) {
  const node = document.createElement(tag);
  node.append(...children);
  return node;
}

function shape(tag, attributes, onclick, ...children) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  node.onclick = onclick;
  return node;
}

function matching(kind) {
  const query = $("search").value.trim().toLowerCase(), category = $("category").value;
  const fits = (node) => (words.has(query) ? node.label === query : node.label.startsWith(query));
  return edges.filter((edge) =>
    edge.kind === kind && (fits(edge.source) || fits(edge.target)) && (!category || edge.category === category));
}

function draw(shown, items) {
  const right = [...new Set(shown.map((edge) => edge.target))];
  // Each word on the left sits level with the middle of its partners, so that few lines cross.
  const level = (node) => {
    const places = shown.filter((edge) => edge.source === node).map((edge) => right.indexOf(edge.target));
    return places.reduce((a, b) => a + b) / places.length;
  };
  const left = [...new Set(shown.map((edge) => edge.source))].sort((a, b) => level(a) - level(b));
  const height = ROW * Math.max(left.length, right.length, 1);
  const y = (side, node) => (height * (side.indexOf(node) + 0.5)) / side.length;
  const most = Math.max(...shown.map((edge) => edge.count));
  const lines = shown.map((edge, n) => {
    const [from, to] = [y(left, edge.source), y(right, edge.target)];
    const look = { stroke: colour(edge.target), "stroke-width": 1 + 6 * Math.sqrt(edge.count / most) };
    return shape("path", { d: `M150 ${from}C340 ${from} 340 ${to} 530 ${to}`, ...look }, () => {
      items[n].firstChild.open = true;
      items[n].scrollIntoView({ block: "nearest" });
    });
  });
  const names = (side, x, anchor) => side.map((node) =>
    shape("text", { x, y: y(side, node), "text-anchor": anchor, fill: colour(node) }, () => visit(node.label), node.label));
  $("picture").setAttribute("viewBox", `0 0 680 ${height}`);
  $("picture").replaceChildren(...lines, ...names(left, 142, "end"), ...names(right, 538, "start"));
}

function show() {
  const found = matching($("kind").value), shown = found.slice(0, limit);
  const items = shown.map((edge) => {
    const facts = [`count ${edge.count}`, `score ${edge.score.toFixed(1)}`, edge.attribute ?? edge.category];
    const title = element("summary", `${edge.source.label} → ${edge.target.label} `, element("small", facts.filter(Boolean).join(", ")));
    return element("li", element("details", title, ...edge.examples.map((text) => element("blockquote", text))));
  });
  $("edges").replaceChildren(...items);
  $("more").hidden = shown.length === found.length;
  $("status").textContent = found.length
    ? `The ${shown.length} strongest of ${found.length.toLocaleString("en")} edges. Click a word for its edges, or a line for examples.`
    : "No edge matches.";
  draw(shown, items);
}

function search() {
  limit = STEP;
  const kinds = [$("kind").value, ...[...$("kind").options].map((option) => option.value)];
  $("kind").value = kinds.find((kind) => matching(kind).length) ?? kinds[0];
  show();
}

function visit(word) {
  location.hash = encodeURIComponent(word); // so that the browser's Back button retraces a walk
}

function arrive() {
  $("search").value = new URLSearchParams(`word=${location.hash.slice(1)}`).get("word");
  search();
}

$("note").textContent = graph.graph.note;
for (const word of words) $("words").append(new Option(word));
for (const category of categories) {
  $("category").append(new Option(category));
  $("legend").appendChild(element("span", `● ${category}`)).style.color = colour({ category });
}
$("search").oninput = search;
$("kind").onchange = $("category").onchange = show;
$("more").onclick = () => {
  limit += STEP;
  show();
};
window.onhashchange = arrive;
arrive();
