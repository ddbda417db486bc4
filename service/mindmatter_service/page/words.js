import { POS_NAMES, bar, bars } from "./bars.js";
import { ask, element } from "./common.js";

const MOST_WORDS = 100;

// Commas and lines separate words. Spaces do too, unless the whole is one word, as "ice cream" is.
async function split(text) {
  const parts = text.split(/[,;\n\t]/).map((part) => part.trim()).filter(Boolean);
  if (parts.length !== 1 || !parts[0].includes(" ")) return parts;
  const { results } = await ask("classify", { words: parts });
  return results[0].lemma ? parts : parts[0].split(/\s+/);
}

// `anyPos` is the word's result with no part of speech asked for.
function about({ lemma, pos, source }, anyPos, wanted) {
  if (source === "guess" && lemma) return `not in WordNet: did you mean “${lemma}”? These are its tags`;
  if (lemma) return `${lemma}, ${POS_NAMES[pos]}${{ supplement: " (model-written gloss)", override: " (overridden)" }[source] ?? ""}`;
  if (source === "override") return "overridden";
  if (anyPos.lemma) return `WordNet has it as: ${POS_NAMES[anyPos.pos]}. It does not have it as: ${wanted.map((one) => POS_NAMES[one]).join(", ")}`;
  return source === "guess" ? "not in WordNet: only a guess from its spelling, and often wrong" : "unknown";
}

function card(replies, index, senses, anyPos, wanted) {
  const result = replies[0].results[index];
  const otherPos = !result.lemma && anyPos.lemma;
  const rows = senses.map((sense) =>
    element("li", {}, element("span", {}, sense.gloss), bar(sense.label, sense.probabilities[sense.label], sense.label === result.label)));
  const tagged = replies.filter((reply) => reply.results[index].lemma === result.lemma && reply.results[index].pos === result.pos);
  return element("article", { className: result.source },
    element("h2", {}, result.word, " ", element("small", {}, about(result, anyPos, wanted))),
    result.label && !otherPos && element("div", { className: "tasks" }, ...tagged.map((reply) => bars(reply.task, reply.results[index]))),
    rows.length && element("details", { open: rows.length <= 4 },
      element("summary", {}, rows.length === 1 ? "1 sense" : `${rows.length} senses`), element("ol", {}, ...rows)));
}

export async function wordsView(text, task, tasks, pos) {
  const words = await split(text);
  if (!words.length) return [element("p", {}, "Type some words.")];
  if (words.length > MOST_WORDS) throw new Error(`This page shows ${MOST_WORDS} words at most. The API takes more.`);
  const shown = [task, ...tasks.filter((one) => one !== task && (one.refines === task.name || one.name === task.refines))];
  const request = { words, task: task.name, pos: pos || null };
  const [anyPos, senses, ...replies] = await Promise.all([
    ask("classify", { words }),
    ask("senses", request),
    ...shown.map((one) => ask("classify", { ...request, task: one.name, guess: true })),
  ]);
  return words.map((_, n) => card(replies, n, senses.results[n].senses, anyPos.results[n], pos ? [pos] : task.pos));
}
