"""Whether a word is said plainly, or is negated, in excess or only wished for."""

from typing import Literal

from spacy.tokens import Token

from .parsing import sentence_of, word_of, words_before
from .things import MODIFIERS, SUBJECTS, children
from .word_lists import DEGREES, EXCESS, LINKING_VERBS, NEGATIONS, NEGATIVE_PRONOUNS, WISHING_VERBS

Form = Literal["plain", "negated", "excess", "wished"]
_FLAT_DENIALS = ("far from", "anything but", "nowhere near")
_DENYING_PHRASES = (*_FLAT_DENIALS, "less than", "no longer", "not so")
_PASS_NEGATION_DOWN = frozenset(["think", "say", "find", "call", "believe", "consider", "feel", "seem", "make", "get"])
_HOLDING_VERBS = LINKING_VERBS | {"have", "leave", "notice", "find", "get", "contain"}
# Words that may stand between a denial and the word that it denies.
_BETWEEN = frozenset("very that so too as overly at all even really quite being a taste smell look feel seem".split())  # noqa: SIM905
_MISSPELT_TOO = frozenset(f"{word} to" for word in ("is", "was", "are", "were", "'s", "way", "bit", "little", "just"))
_LONGER_EXCESS = frozenset(f"too {word}" for word in ("much", "many", *DEGREES))
_DENIALS = NEGATIONS | {"without", "nothing"}
_FARTHEST_BACK = 5  # tokens
_CLEAR_VALENCE = 0.4


def form_of(token: Token) -> Form:
    if _is_negated(token):
        return "plain" if _is_emphatic(token) else "negated"
    if is_in_excess(token):
        return "excess"
    return "wished" if _is_wished(token) else "plain"


def form_meant(token: Token, form: Form, sign: int) -> Form:
    """A word that is meant against its valence is negated by any denial just before it: "nothing to rave about"."""
    is_turned = form == "plain" and sign * word_of(token).valence < -_CLEAR_VALENCE
    before = token.doc[max(sentence_of(token).start, token.i - _FARTHEST_BACK) : token.i]
    return "negated" if is_turned and any(one.lower_ in _DENIALS for one in before) else form


def sign_meant(token: Token, sign: int) -> int:
    """The model has seen too few flat denials to turn "far from happy" by itself."""
    is_unturned = words_before(token, 2) in _FLAT_DENIALS and sign * word_of(token).valence > 0
    return -sign if is_unturned else sign


def is_comparative(token: Token) -> bool:
    return token.tag_ in ("JJR", "RBR") or words_before(token, 1) in ("more", "less")


def is_in_excess(token: Token) -> bool:
    previous = words_before(token, 1)
    is_misspelt = words_before(token, 2) in _MISSPELT_TOO and word_of(token).pos == "adj"
    if previous in EXCESS or is_misspelt or words_before(token, 2) in _LONGER_EXCESS:
        return True
    is_bare = token.dep_ == "conj" and previous in ("and", "or") and token.head.i == token.i - 2
    return is_bare and is_in_excess(token.head) and word_of(token).valence < 0.3


def is_in_doubt(token: Token) -> bool:
    """In a question, or under a condition that is no wish: "if you like it strong"."""
    opens_with_a_verb = sentence_of(token)[0].pos_ == "AUX"
    if opens_with_a_verb and sentence_of(token)[-1].text.startswith("?"):
        return True
    return any(_mark(step) in ("if", "unless", "whether") for step in _clause(token))


def _mark(verb: Token) -> str:
    return next((one.lower_ for one in children(verb, "mark")), "")


def _clause(token: Token) -> list[Token]:
    """The word, and those above it as far as the verb of its own clause."""
    steps = [token]
    for above in token.ancestors:
        step = steps[-1]
        if children(step, *SUBJECTS) and step.pos_ in ("VERB", "AUX"):
            break
        steps.append(above)
    return steps


def _is_negated(token: Token) -> bool:
    if words_before(token, 1) == "how":  # "I can't believe how fresh they are"
        return False
    if _follows_a_denial(token) or (words_before(token, 1) == "any" and _is_after_a_negation(token)):
        return True
    step = token
    while not _has_negation(step, token):
        if not _shares_negation_with_head(step, token):
            return False
        step = step.head
    return True


def _follows_a_denial(token: Token) -> bool:
    """Read from the words alone, since the parser often misplaces a negation in loose writing."""
    for place in range(token.i, max(sentence_of(token).start, token.i - _FARTHEST_BACK), -1):
        here = token.doc[place]
        previous = words_before(here, 1)
        if previous in _DENIALS or words_before(here, 2) in _DENYING_PHRASES:
            return True
        if words_before(here, 4).endswith(("not a lot of", "not much of")):
            return True
        if previous not in _BETWEEN:
            return False
    return False


def _is_after_a_negation(token: Token) -> bool:
    return any(one.lower_ in NEGATIONS for one in token.doc[sentence_of(token).start : token.i])


def _has_negation(step: Token, word: Token) -> bool:
    for child in step.children:
        if child.i > word.i:
            continue
        if child.lower_ in NEGATIONS and child.dep_ != "intj" and not _is_idle(child):
            return True
        if child.dep_ in SUBJECTS and (child.lower_ in NEGATIVE_PRONOUNS or child.lower_ == "no one"):
            return True
    return False


def _is_idle(negation: Token) -> bool:
    following = negation.doc[negation.i + 1 : negation.i + 2].text.lower()
    return following in ("only", "just", "wonder", "doubt", "matter")


def _shares_negation_with_head(step: Token, word: Token) -> bool:
    head = step.head
    if step.dep_ == "conj":
        joiners = [one.lower_ for one in children(head, "cc")]
        return not children(step, *SUBJECTS) and bool({"or", "nor"}.intersection(joiners))
    if step.dep_ in MODIFIERS:
        return True
    if step.dep_ in ("acomp", "attr", "oprd", "advmod"):
        return not any(one.i < step.i for one in children(head, "acomp", "attr"))
    if step.dep_ == "dobj":
        is_known_to_exist = any(one.lower_ in ("the", "this", "these", "that") for one in children(step, "det"))
        return head.lemma_ in _HOLDING_VERBS and not is_known_to_exist
    return step.dep_ in ("ccomp", "xcomp") and head.i < word.i and head.lemma_ in _PASS_NEGATION_DOWN


def _is_emphatic(token: Token) -> bool:
    """A negation that strengthens: "couldn't be happier", "never had a better one", "can't praise it enough"."""
    verbs = [step for step in _clause(token) if step.pos_ in ("VERB", "AUX")]
    helpers = {one.lower_ for verb in verbs for one in children(verb, "aux", "neg")}
    if not helpers & {"could", "can", "ca", "never"}:
        return False
    later = {one.lower_ for one in token.doc[token.i + 1 : min(token.i + 7, sentence_of(token).end)]}
    return is_comparative(token) or (token.pos_ == "VERB" and bool(later & {"enough", "more"}))


def _is_wished(token: Token) -> bool:
    clause = _clause(token)
    verb = clause[-1]
    above = [verb.head] if verb.dep_ in ("ccomp", "xcomp") and verb.head.i < token.i else []
    for step in [*clause[1:], *above]:
        helpers = {one.lower_ for one in children(step, "aux")}
        if step.i < token.i and _wishes(step, token, helpers):
            return True
    return _mark(verb) == "if" and verb.lower_ in ("were", "was", "had") and not is_about_you(verb)


def _wishes(verb: Token, word: Token, helpers: set[str]) -> bool:
    lemma = verb.lemma_.lower()
    if lemma in ("wish", "hope", "expect", "ought"):
        return True
    if lemma in WISHING_VERBS:
        return verb.tag_ in ("VBD", "VBN") or bool(helpers & {"would", "'d"})
    if lemma == "like":
        return bool(helpers & {"would", "'d"})
    if lemma == "need":
        return is_comparative(word) or bool(children(verb, "xcomp"))
    if lemma == "be" and helpers & {"would", "'d"} and any(_mark(one) == "if" for one in children(verb, "advcl")):
        return word_of(word).valence > 0
    return lemma in ("be", "use") and ("should" in helpers or ("could" in helpers and is_comparative(word)))


def is_about_you(token: Token) -> bool:
    return any(one.lower_ == "you" for one in children(_clause(token)[-1], *SUBJECTS))
