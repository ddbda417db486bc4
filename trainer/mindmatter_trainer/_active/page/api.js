// Words and examples come from users' files: they are only ever set as text.
export const $ = (id) => document.getElementById(id);
export const annotator = new URLSearchParams(location.search).get("annotator");
const PATIENCE_MS = 30000;
let project; // the one that this tab was opened on

export class Refusal extends Error {}

export function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

export async function post(action, fields) {
  const response = await fetch(`api/${action}`, {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify({ annotator, project, settling: $("settling").checked, ...fields }),
    signal: AbortSignal.timeout(PATIENCE_MS),
  });
  const reply = await response.json();
  if (!response.ok) throw new Refusal(reply.error.message);
  project ??= reply.project;
  return reply;
}
