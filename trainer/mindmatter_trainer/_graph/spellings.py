"""The other forms under which a user may look for a word."""

from collections.abc import Set

from mindmatter._lexicon.lexicon import load_lexicon


def inflections(lemmas: Set[str]) -> dict[str, str]:
    """Each inflected form of the lemmas, with its lemma, for a page that has no lexicon."""
    lexicon, found = load_lexicon(), {}
    for lemma in sorted(filter(None, lemmas)):
        stems = (lemma, lemma[:-1], lemma[:-1] + "i", lemma + lemma[-1])
        forms = [stem + ending for stem in stems for ending in ("s", "es", "ed", "ing", "er", "est")]
        found.update({form: lemma for form in forms if lemma in lexicon.family(form)})
    found.update({form: lemma for form, lemma in lexicon.irregular_forms() if lemma in lemmas})
    return {form: lemma for form, lemma in found.items() if form not in lemmas}
