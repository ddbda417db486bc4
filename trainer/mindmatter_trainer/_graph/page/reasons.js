// What people like and dislike about each thing, and one finding as a chain.
const FORMS = { plain: "", negated: "not ", excess: "too ", wished: "wished " };
const phrase = (reason) => FORMS[reason.form] + reason.property;
const thingOf = (reason) => reason.thing || "anything";
const keyOf = (reason) => [reason.thing, reason.property, reason.form].join("/");
const reasonWords = new Set(data.reasons.flatMap((reason) => [thingOf(reason), reason.property]));

function matchingReasons(view) {
  const fits = matcher(view.word, reasonWords);
  return data.reasons.filter((one) => one.group === view.group && (fits(thingOf(one)) || fits(one.property)));
}

function thingCard(thing, reasons, view) {
  const chip = (reason) => element("a", { class: `chip ${reason.effect}`, href: addressOf({ ...view, finding: keyOf(reason) }) },
    `${phrase(reason)} `, element("small", {}, count(reason.count)));
  const side = (effect, heading) => {
    const some = reasons.filter((reason) => reason.effect === effect).sort((a, b) => b.count - a.count);
    return some.length ? element("p", {}, element("small", {}, `${heading} `), ...some.map(chip)) : "";
  };
  return element("section", { class: "card" }, element("h2", {}, thing), side("positive", "Liked"), side("negative", "Disliked"));
}

function showReasons(view, limit) {
  const total = (reasons) => reasons.reduce((sum, reason) => sum + reason.count, 0);
  const things = [...Map.groupBy(matchingReasons(view), thingOf)].sort((a, b) => total(b[1]) - total(a[1]));
  $("view").replaceChildren(element("div", { class: "cards" }, ...things.slice(0, limit).map((one) => thingCard(...one, view))));
  return { found: things.length, status: "Choose a property to see its chain and quotes. The numbers count documents." };
}

// The words of several quotes of one sentence.
function markedUp(...quotes) {
  const letters = [...quotes[0].text]; // places count code points
  const part = (start, end) => letters.slice(start, end).join("");
  const marks = quotes.toSorted((a, b) => a.start - b.start);
  const parts = marks.flatMap(({ start, end }, place) => [part(marks[place - 1]?.end ?? 0, start), element("mark", {}, part(start, end))]);
  return [...parts, part(marks.at(-1).end)];
}

function quotesOf(reason) {
  return reason.quotes.map((quote, place) => {
    const reaction = reason.reaction_quotes[place];
    let parts = markedUp(quote);
    if (reaction?.text === quote.text) parts = markedUp(quote, reaction);
    else if (reaction) parts.push(" […] ", ...markedUp(reaction));
    return element("blockquote", {}, ...parts, element("small", {}, ` (document ${quote.document})`));
  });
}

function drawChain(picture, reason) {
  const box = (name, note) => element("div", { class: "box" }, element("strong", {}, name), element("small", {}, note));
  const isNarrow = innerWidth < 760;
  const need = reason.need === "none" ? "no one need" : reason.need.replace("_", "-");
  const boxes = new Map([
    ["thing", box(thingOf(reason), "thing")],
    ["property", box(phrase(reason), reason.kind || "property")],
    ["need", box(need, reason.effect === "positive" ? "need is met" : "need is frustrated")],
  ]);
  const links = [{ source: "thing", target: "property" }, { source: "property", target: "need" }];
  for (const reaction of isNarrow ? [reason.reactions.join(", ")] : reason.reactions) {
    boxes.set(`reaction ${reaction}`, box(reaction, "reaction"));
    links.push({ source: "need", target: `reaction ${reaction}` });
  }
  drawGraph(picture, boxes, links, { rankdir: isNarrow ? "TB" : "LR", nodesep: 10, ranksep: isNarrow ? 24 : 56 });
}

function showFinding(view, reason) {
  const facts = [
    `${count(reason.count)} documents`,
    `effect ${reason.score.toFixed(2)}, q = ${reason.q.toPrecision(1)}${reason.general ? " over all things" : ""}`,
    reason.mean_rating !== null && `mean rating ${reason.mean_rating}`,
    reason.emotions.length && `emotions: ${reason.emotions.join(", ")}`,
  ];
  const heading = element("h1", { tabindex: -1 }, `${thingOf(reason)}: ${phrase(reason)} is ${reason.effect === "positive" ? "liked" : "disliked"}`);
  const picture = element("div", { class: "picture" });
  const back = element("a", { href: addressOf({ ...view, finding: "" }) }, "← All likes and dislikes");
  $("view").replaceChildren(element("article", { class: reason.effect },
    heading, element("small", {}, facts.filter(Boolean).join(" · ")), picture, ...quotesOf(reason), element("p", {}, back)));
  drawChain(picture, reason);
  heading.focus();
}
