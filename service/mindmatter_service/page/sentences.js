import { POS_NAMES, bars, readable } from "./bars.js";
import { ask, element } from "./common.js";

const MOST_CHARACTERS = 10_000;
const HUES = { positive: 140, negative: 5, mental: 275, physical: 195 };
const PLAIN = ["none", "neutral"];

function colour(label, labels) {
  if (PLAIN.includes(label)) return "#8882";
  const hue = (labels.length <= 3 ? HUES[label] : undefined) ?? 25 + (360 * labels.indexOf(label)) / labels.length;
  return `hsl(${hue} 75% 55% / 0.35)`;
}

async function describe(word, panel) {
  const gloss = element("p", { className: "gloss" });
  panel.replaceChildren(
    element("h2", {}, word.word, " ", element("small", {},
      `${word.lemma}, ${POS_NAMES[word.pos]}: ${word.synset}, ${Math.round(100 * word.confidence)}% sure`)),
    gloss,
    element("div", { className: "tasks" }, ...Object.entries(word.tags).map(([task, tag]) => bars(task, tag))));
  try {
    const { results } = await ask("senses", { words: [word.lemma, word.word], pos: word.pos });
    const sense = results.flatMap((result) => result.senses).find((one) => one.synset === word.synset);
    gloss.textContent = (sense?.gloss ?? "") + (word.offset ? "" : " (model-written; not in WordNet)");
  } catch (error) {
    gloss.textContent = error.message;
  }
}

export async function sentenceView(text, task, tasks) {
  const characters = [...text]; // the service counts code points
  if (characters.length > MOST_CHARACTERS) throw new Error("This page shows 10,000 characters at most. The API takes more.");
  const [{ words }] = (await ask("classify-text", { texts: [text], tasks: tasks.map((one) => one.name) })).results;
  if (!words.length) return [element("p", {}, "No English noun, verb, adjective or adverb was found. Type a sentence.")];
  const panel = element("article", {}), line = element("p", { className: "sentence" });
  const buttons = words.map((word, n) => {
    const label = word.tags[task.name]?.label;
    const button = element("button", { className: "word", type: "button" }, word.word, element("small", {}, label ? readable(label) : "no tag"));
    if (label) button.style.background = colour(label, task.labels);
    button.onclick = () => {
      for (const other of buttons) other.ariaPressed = other === button;
      describe(word, panel);
    };
    line.append(characters.slice(words[n - 1]?.end ?? 0, word.start).join(""), button);
    return button;
  });
  line.append(characters.slice(words.at(-1).end).join(""));
  buttons[0].onclick();
  return [line, element("small", {}, "Choose a word to see its sense and all its tags."), panel];
}
