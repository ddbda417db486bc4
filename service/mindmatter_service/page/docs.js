import { $, ask, element, send } from "./common.js";

let schemas;
const resolved = (schema) => (schema.$ref ? schemas[schema.$ref.split("/").at(-1)] : schema);
const bodyOf = (part) => part?.content && resolved(part.content["application/json"].schema);

function typeOf(given) {
  const schema = resolved(given);
  if (schema.anyOf) return schema.anyOf.map(typeOf).join(" or ");
  if (schema.items) return `list of ${typeOf(schema.items)}`;
  return schema.enum?.join(" | ") ?? schema.type ?? "any";
}

// The objects that a field holds, directly or in a list or map.
function objectsIn(given) {
  const schema = resolved(given);
  if (schema.properties) return [schema];
  return [...(schema.anyOf ?? []), schema.items, schema.additionalProperties].filter((one) => one instanceof Object).flatMap(objectsIn);
}

const fieldList = ({ properties, required = [] }, isRequest) =>
  element("ul", {}, ...Object.entries(properties).map(([name, field]) =>
    element("li", {}, element("code", {}, name), " ",
      element("small", {}, [typeOf(field), isRequest && required.includes(name) && "required", field.description].filter(Boolean).join(". ")),
      ...objectsIn(field).map((inner) => fieldList(inner, isRequest)))));

function example(schema) {
  if (schema.examples) return schema.examples[0];
  if (schema.items) return [example(resolved(schema.items))];
  return Object.fromEntries(schema.required.map((name) => [name, example(schema.properties[name])]));
}

function trial(path, body, hasQuery) {
  const box = element("textarea", { ariaLabel: body ? "Request body" : "Query", rows: 2, hidden: !body && !hasQuery });
  box.value = body ? JSON.stringify(example(body)) : hasQuery ? "limit=3" : "";
  const reply = element("pre", { tabIndex: 0, hidden: true });
  const onclick = async () => {
    try {
      const response = await (body ? send(path.slice(1), box.value) : send(`${path.slice(1)}?${box.value}`));
      const isJson = response.headers.get("content-type")?.includes("json");
      reply.textContent = `HTTP ${response.status}\n${isJson ? JSON.stringify(await response.json(), null, 2) : await response.text()}`;
    } catch (error) {
      reply.textContent = error.message;
    }
    reply.hidden = false;
  };
  return [box, element("button", { onclick }, "Send"), reply];
}

function route(path, verb, operation) {
  const body = bodyOf(operation.requestBody), reply = bodyOf(operation.responses[200]);
  const query = (operation.parameters ?? []).map((one) => [one.name, { ...one.schema, description: one.description }]);
  const request = body ?? (query.length && { properties: Object.fromEntries(query) });
  return element("details", { className: "route" },
    element("summary", {}, element("code", {}, `${verb.toUpperCase()} ${path}`), ` ${operation.summary}`),
    ...(request ? [element("h3", {}, "Request"), fieldList(request, true)] : []),
    ...(reply ? [element("h3", {}, "Reply"), fieldList(reply, false)] : []),
    ...trial(path, body, query.length > 0));
}

try {
  const { paths, components } = await ask("openapi.json");
  schemas = components.schemas;
  for (const [path, operations] of Object.entries(paths)) {
    $("routes").append(...Object.entries(operations).map(([verb, operation]) => route(path, verb, operation)));
  }
} catch (error) {
  $("error").textContent = error.message;
}
