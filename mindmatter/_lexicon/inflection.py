"""Regular English inflection, undone."""

import re
from collections.abc import Callable

ENDINGS = {"adj": ("er", "est"), "verb": ("s", "ed", "ing"), "noun": ("s", "men"), "adv": ()}
# "hop" would double its consonant, so "hoping" comes from "hope".
_WOULD_DOUBLE = re.compile(r"(?<![aeiou])[aeiou][^aeiouwxy]$")


def regular_bases(form: str, pos: str, is_lemma: Callable[[str], bool]) -> list[str]:
    """The lemmas of which `form`, which has one of the `ENDINGS`, is an inflection. Only one comes off."""
    if form.endswith("s"):
        bases = _without_s(form)
    elif form.endswith("men"):
        bases = [form[:-3] + "man"]
    else:
        ending = next(ending for ending in ENDINGS[pos] if form.endswith(ending))
        bases = _before_vowel(form.removesuffix(ending), is_lemma)
    # Shorter lemmas are letters, numerals and symbols: "lest" is no superlative of "l".
    shortest = 3 if pos == "adj" else 2
    return [base for base in bases if len(base) >= shortest and is_lemma(base)]


def _without_s(form: str) -> list[str]:
    bases = [] if form.endswith("ss") else [form[:-1]]
    if form.endswith(("ses", "xes", "zes", "ches", "shes", "oes")):
        bases.append(form[:-2])
    if form.endswith("ies"):
        bases.append(form[:-3] + "y")
    return bases


def _before_vowel(stem: str, is_lemma: Callable[[str], bool]) -> list[str]:
    bases = [stem + "e"]
    if not (is_lemma(bases[0]) and _WOULD_DOUBLE.search(stem)):
        bases.append(stem)
    if stem.endswith("i"):
        bases += [stem[:-1] + "y", stem[:-1] + "ey"]
    if stem[-1:] == stem[-2:-1] and not is_lemma(stem) and _WOULD_DOUBLE.search(stem[:-1]):
        bases.append(stem[:-1])
    return bases
