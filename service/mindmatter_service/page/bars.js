import { element } from "./common.js";

export const POS_NAMES = { adj: "adjective", verb: "verb", noun: "noun", adv: "adverb" };
export const readable = (label) => label.replaceAll("_", " ");

export const bar = (label, value, chosen) =>
  element("div", { className: chosen ? "bar chosen" : "bar" },
    readable(label), element("progress", { value, ariaLabel: readable(label) }), value.toFixed(2));

// A task's label, and the two that come nearest to it.
export function bars(task, { probabilities, label }) {
  const rivals = Object.keys(probabilities).filter((name) => name !== label).sort((a, b) => probabilities[b] - probabilities[a]);
  return element("div", {}, element("h3", {}, task),
    ...[label, ...rivals.slice(0, 2)].map((name) => bar(name, probabilities[name], name === label)));
}
