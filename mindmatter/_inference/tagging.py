"""The plans that tag words, senses and glosses."""

from collections.abc import Iterator, Sequence
from dataclasses import astuple, fields

import numpy as np

from .._bundle.inputs import WordAndGloss
from .._bundle.overrides import Key, gloss_key
from .._bundle.tasks import Head
from .._lexicon.pos import Pos
from .._lexicon.spelling import MAX_WORD_LENGTH, is_symbol, normalize
from .._lexicon.typos import intended
from .._results import Result, ResultWithIds, Sense, SenseWithIds, Source, Tag, TagWithIds, WordSenses
from .plans import Plan
from .scorer import Scorer

Verdict = tuple[str, dict[str, float]]


def verdicts(head: Head, scores: np.ndarray) -> Iterator[Verdict]:
    """Lazy, and read by column: a list and a tuple kept for each row would set off the garbage collector."""
    probabilities, choices = head.decide(scores)
    labels, rows = head.labels, zip(*probabilities.round(4).T.tolist(), strict=True)
    for choice, shares in zip(choices.tolist(), rows, strict=True):
        yield labels[choice], dict(zip(labels, shares))  # noqa: B905 (a keyword makes this hot call slow)


def tag_words(
    scorer: Scorer,
    words: Sequence[str],
    pos: str | None = None,
    task: str | None = None,
    guess: bool = False,
    explain: bool = False,
    ids: bool = False,
) -> Plan[list[Result]]:
    head, lexicon, overrides = scorer.head(task), scorer.lexicon, scorer.overrides
    parts = head.parts(pos)
    # Each word is scored as a lexicon entry, or as a spelling, or not at all.
    keys: dict[str, int | str | None] = {word: lexicon.find(word, parts) for word in dict.fromkeys(words)}
    unknown = {word for word, key in keys.items() if key is None} if guess or overrides else set()
    keys.update({word: _key_of_unknown(scorer, word, head, parts, guess) for word in unknown})
    distinct = dict.fromkeys(keys.values())
    entries = [key for key in distinct if isinstance(key, int)]
    scores = yield from scorer.rows(entries)
    if spellings := [key for key in distinct if isinstance(key, str)]:
        guessed = yield from scorer.texts([(spelling, "") for spelling in spellings])
        scores = np.vstack([scores, overrides.apply(spellings, guessed)])
    places: dict[object, int] = {key: place for place, key in enumerate([*entries, *spellings])}
    in_order = [keys[word] for word in words]
    tags = verdicts(head, scores[[places[key] for key in in_order if key is not None]])
    results, wordnet_entries = [], lexicon.wordnet_entries
    for word, key in zip(words, in_order, strict=True):
        if isinstance(key, int):
            source: Source = "guess" if word in unknown else "wordnet" if key < wordnet_entries else "supplement"
            results.append(Result(word, lexicon.lemmas[key], lexicon.pos[key], *next(tags), source))
        elif key:
            results.append(Result(word, None, None, *next(tags), "guess"))
        else:
            results.append(Result(word, None, None, None, None, "unknown"))
    for result, key in zip(results, in_order, strict=True) if overrides else ():
        result.source = "override" if overrides.decides(key, head) else result.source
    if not (explain or ids):
        return results
    found = [key if isinstance(key, int) else None for key in in_order]
    if explain:
        _explain(scorer, results, found, entries)
    return _with_ids(scorer, results, found) if ids else results


def _key_of_unknown(scorer: Scorer, word: str, head: Head, parts: Sequence[Pos], guess: bool) -> int | str | None:
    key = normalize(word) if len(word) <= MAX_WORD_LENGTH else ""
    if is_symbol(word, key) or not key:
        return None
    if scorer.overrides.decides(key, head):
        return key
    if not guess or not any("a" <= character <= "z" for character in key):
        return None
    is_misspelt = scorer.lexicon.find(word) is None  # and not just of another part of speech
    meant = intended(key, parts, scorer.lexicon) if is_misspelt else None
    return meant.entry if meant else key


def _explain(scorer: Scorer, results: list[Result], found: list[int | None], entries: list[int]) -> None:
    lexicon = scorer.lexicon
    _, cut = scorer.tokens.encode([scorer.recipe.row_text(lexicon, entry) for entry in entries])
    truncated = dict(zip(entries, cut, strict=True))
    glosses = {entry: [sense.gloss for sense in lexicon.own_senses(entry)] for entry in entries}
    for result, entry in zip(results, found, strict=True):
        result.glosses = [] if entry is None else glosses[entry].copy()
        result.truncated = entry is not None and truncated[entry]


def _with_ids(scorer: Scorer, results: list[Result], found: list[int | None]) -> list[Result]:
    ids = {entry: scorer.lexicon.ids(entry) for entry in set(found)}
    names = [field.name for field in fields(Result)]
    return [
        ResultWithIds(*(getattr(result, name) for name in names), *ids[entry])  # type: ignore[call-arg]
        for result, entry in zip(results, found, strict=True)
    ]


def tag_glosses(scorer: Scorer, pairs: Sequence[WordAndGloss], task: str | None = None) -> Plan[list[Result]]:
    head, overrides = scorer.head(task), scorer.overrides
    inputs = [_readable(word, gloss) for word, gloss in pairs]
    distinct = list(dict.fromkeys(filter(None, inputs)))
    scores = yield from scorer.texts(distinct)
    sources: dict[WordAndGloss, Source] = dict.fromkeys(distinct, "gloss")
    if overrides:
        by_word: list[Key] = [normalize(word) for word, _ in distinct]
        for keys in (by_word, [gloss_key(*one) for one in distinct]):
            overrides.apply(keys, scores)
            sources.update(
                {one: "override" for one, key in zip(distinct, keys, strict=True) if overrides.decides(key, head)}
            )
    tags = dict(zip(distinct, verdicts(head, scores), strict=True))
    cut = _cut_short(scorer, distinct)
    return [
        Result(word, None, None, tags[one][0], tags[one][1].copy(), sources[one], None, one in cut)
        if one
        else Result(word, None, None, None, None, "unknown", None, False)
        for (word, _), one in zip(pairs, inputs, strict=True)
    ]


def _readable(word: str, gloss: str) -> WordAndGloss | None:
    if len(word) > MAX_WORD_LENGTH or not any(map(str.isalnum, gloss)):
        return None
    return word.strip(), " ".join(gloss.split())


def _cut_short(scorer: Scorer, inputs: Sequence[WordAndGloss]) -> set[WordAndGloss]:
    """A text has at least one byte for each token, so only long ones need be tokenised to tell."""
    texts = {one: scorer.recipe.text(*one) for one in inputs}
    long = {one: text for one, text in texts.items() if len(text.encode()) > scorer.recipe.max_tokens - 2}
    _, cut = scorer.tokens.encode(list(long.values()))
    return {one for one, is_cut in zip(long, cut, strict=True) if is_cut}


def tag_senses(
    scorer: Scorer, words: Sequence[str], pos: str | None = None, task: str | None = None, ids: bool = False
) -> Plan[list[WordSenses]]:
    head, lexicon = scorer.head(task), scorer.lexicon
    parts = head.parts(pos)
    found = [lexicon.find(word, parts) for word in words]
    synsets = {entry: list(lexicon.sense_uses(entry)) for entry in set(found) if entry is not None}
    rows = sorted({row for senses in synsets.values() for row in senses})
    tagged = dict(zip(rows, sense_tags(scorer, head, rows, (yield from scorer.rows(rows))), strict=True))
    senses = {
        entry: [SenseWithIds(*astuple(tagged[row]), *lexicon.ids(entry, row)) if ids else tagged[row] for row in some]  # type: ignore[call-arg]
        for entry, some in synsets.items()
    }

    def result(word: str, entry: int | None) -> WordSenses:
        if entry is None:
            return WordSenses(word, None, None, "unknown", [])
        source: Source = "wordnet" if lexicon.in_wordnet(entry) else "supplement"
        if scorer.overrides and any(scorer.overrides.decides(row, head) for row in synsets[entry]):
            source = "override"
        return WordSenses(word, lexicon.lemmas[entry], lexicon.pos[entry], source, senses[entry].copy())

    return list(map(result, words, found))


def sense_tags(scorer: Scorer, head: Head, rows: Sequence[int], scores: np.ndarray, ids: bool = False) -> list[Sense]:
    lexicon = scorer.lexicon
    return [
        SenseWithIds(one.name, one.pos, one.gloss, *verdict, *lexicon.ids(None, one.row))
        if ids
        else Sense(one.name, one.pos, one.gloss, *verdict)
        for one, verdict in zip(map(lexicon.synset, rows), verdicts(head, scores), strict=True)
    ]


def entry_tags(scorer: Scorer, head: Head, rows: Sequence[int], scores: np.ndarray, ids: bool = False) -> list[Tag]:
    lexicon = scorer.lexicon
    return [
        TagWithIds(lexicon.lemmas[row], lexicon.pos[row], *verdict, *lexicon.ids(row))
        if ids
        else Tag(lexicon.lemmas[row], lexicon.pos[row], *verdict)
        for row, verdict in zip(rows, verdicts(head, scores), strict=True)
    ]
