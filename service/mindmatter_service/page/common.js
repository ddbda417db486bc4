// Whatever a user typed is only ever set as text.
export const $ = (id) => document.getElementById(id);

export function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children.filter(Boolean));
  return node;
}

// A response from the service, with the page's key. Its absence, or a missing key, is an error in the page's own words.
export async function send(path, body) {
  const key = $("key").value.trim();
  if (/[^ -~]/.test(key)) throw new Error("That cannot be an API key. Check it and try again.");
  const request = { method: body ? "POST" : "GET", headers: key ? { Authorization: `Bearer ${key}` } : {}, body };
  const response = await fetch(path, { ...request, signal: AbortSignal.timeout(60_000) }).catch(() => {
    throw new Error("The service does not answer. Start it with “mindmatter serve”, then try again.");
  });
  if (response.status === 401) {
    $("key-field").hidden = false;
    $("key").focus();
    throw new Error(key ? "That API key is wrong. Check it and try again." : "This service needs its API key. Enter it above.");
  }
  return response;
}

export async function ask(path, fields) {
  const response = await send(path, JSON.stringify(fields));
  const reply = await response.json().catch(() => ({}));
  if (!response.ok) throw new Error(reply.error?.message ?? `The service answered with HTTP ${response.status}. Try again.`);
  return reply;
}
