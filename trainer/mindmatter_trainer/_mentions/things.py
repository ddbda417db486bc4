"""Which things a word is said of."""

from collections.abc import Iterator
from itertools import takewhile

from spacy.tokens import Token

from .parsing import sentence_of, word_of
from .word_lists import BOUND_NOUNS, LINKING_VERBS, PARTITIVES, VAGUE_NOUNS, VERDICTS

SUBJECTS = ("nsubj", "nsubjpass")
MODIFIERS = ("amod", "compound", "nmod")
_PEOPLE = frozenset(["i", "we", "you", "he", "she", "me", "us", "who", "everyone", "everybody", "nobody", "anyone"])
_SINGULAR, _PLURAL = ("it", "this"), ("they", "these", "them")
_JOINERS = (",", "and", "or", "but", "yet", "&")
_ABOUT = ("with", "by", "about", "in", "of", "at")
# After "it has a sharp taste" or "I had two grams", "it" is still whatever is being reviewed.
_NEVER_IT = ("noun.attribute", "noun.cognition", "noun.quantity", "noun.time", "noun.state", "noun.feeling")
_FARTHEST_ANTECEDENT = 40  # tokens
_MOST_THINGS = 8


def children(token: Token, *relations: str) -> list[Token]:
    return [child for child in token.children if child.dep_ in relations]


def objects_after(token: Token, *prepositions: str) -> list[Token]:
    """With "of", the cake of "a piece of cake"."""
    phrases = (one for one in children(token, "prep") if one.lower_ in prepositions)
    return [noun for one in phrases for noun in children(one, "pobj")]


def is_noun(token: Token) -> bool:
    if token.pos_ in ("NOUN", "PROPN"):
        return any(map(str.isalpha, token.text))
    return word_of(token).pos == "noun" and token.pos_ != "PRON" and token.dep_ in (*SUBJECTS, "dobj", "pobj")


def is_person(token: Token) -> bool:
    return token.lower_ in _PEOPLE or word_of(token).is_being


def subject_of(token: Token) -> Token | None:
    """The subject of the clause that a verb or a predicate is in, which may be shared with the clause above."""
    for step in (token, *token.ancestors):
        own = next(reversed(children(step, *SUBJECTS)), None)
        is_relative = own is None or own.tag_ in ("WDT", "WP")
        if step.dep_ in ("relcl", "acl") and is_relative:
            return step.head
        if own is not None:
            return own
        if step.dep_ in ("oprd", "xcomp") and (objects := children(step.head, "dobj")):
            return objects[0]
        if is_noun(step) and step != token and step.dep_ != "attr":
            return None
    return None


def first_conjunct(token: Token) -> Token:
    """The word whose place in the sentence this one shares: "soft" for "chewy", in "it is soft and chewy"."""
    while token.dep_ in ("conj", "appos") and not children(token, *SUBJECTS) and not is_noun(token.head):
        token = token.head
    return token


def described_by(adjective: Token) -> list[Token]:
    if noun := noun_after(adjective):
        return _modified(noun)
    if noun := _noun_before(adjective):
        return _with_earlier_subjects(noun)
    first = first_conjunct(adjective)
    if first.dep_ in MODIFIERS and is_noun(first.head):
        return _modified(_last_of_compound(first.head))
    if first.dep_ in ("conj", "appos", "advmod") and is_noun(first.head):
        return _with_conjuncts(first.head if first.head.dep_ != "attr" else subject_of(first.head))
    return _with_conjuncts(subject_of(first))


def action_after(adjective: Token) -> Token | None:
    """The verb of "easy to use", or of "quick and easy to use"."""
    following = list(adjective.doc[adjective.i + 1 : min(adjective.i + 5, sentence_of(adjective).end)])
    if following and following[0].lower_ == "and":
        following = following[2:]
    is_infinitive = len(following) > 1 and following[0].lower_ == "to" and word_of(following[1]).pos == "verb"
    return following[1] if is_infinitive else None


def noun_after(adjective: Token) -> Token | None:
    """The noun of "a crisp, salty chip". The order of the words is surer here than the parse."""
    if first_conjunct(adjective).dep_ == "acomp":
        return None
    previous = adjective
    for token in adjective.doc[adjective.i + 1 : min(adjective.i + 7, sentence_of(adjective).end)]:
        is_adjective = token.pos_ == "ADJ" or token.dep_ == "amod"
        if is_noun(token) and not is_adjective:
            return None if previous.lower_ in _JOINERS else _last_of_compound(token)
        if not (is_adjective or token.lower_ in _JOINERS):
            return None
        previous = token
    return None


def _last_of_compound(noun: Token) -> Token:
    while noun.dep_ in MODIFIERS and is_noun(noun.head) and noun.head.i > noun.i:
        noun = noun.head
    return noun


def _noun_before(adjective: Token) -> Token | None:
    """The noun of "the soup was very hot and salty", or of "price: good"."""
    is_linked = False
    for token in reversed(adjective.doc[max(sentence_of(adjective).start, adjective.i - 10) : adjective.i]):
        if token.lemma_ in LINKING_VERBS or token.text == ":":
            is_linked = True
        elif is_linked and is_noun(token):
            return token if token.dep_ != "pobj" or subject_of(adjective) is None else None
        elif token.pos_ not in ("ADV", "PART", "AUX") and (is_linked or not _is_listed(token)):
            return None
    return None


def _is_listed(token: Token) -> bool:
    return token.pos_ == "ADJ" or token.lower_ in _JOINERS


def _with_earlier_subjects(noun: Token) -> list[Token]:
    """In "the bread and the rolls are stale" both are, but not in "good bread, and the rolls are stale"."""
    earlier = [one for one in noun.conjuncts if one.i < noun.i and is_noun(one)]
    is_one_subject = earlier and earlier[0].dep_ in (*SUBJECTS, "nmod") and noun.doc[noun.left_edge.i - 2].text != ","
    return [*earlier[:_MOST_THINGS], noun] if is_one_subject else [noun]


def _modified(noun: Token) -> list[Token]:
    """In "this tea is a great drink", the tea is great. In "great food and service", both are."""
    if noun.dep_ == "attr" and noun.head.lemma_ in LINKING_VERBS and (subject := subject_of(noun)):
        is_named = is_noun(subject) and named(subject) is not None
        if is_named or word_of(noun).lemma in VAGUE_NOUNS:
            return _with_conjuncts(subject)
    bare = takewhile(lambda one: not children(one, "amod", "det", "poss", "nummod"), _later_conjuncts(noun))
    return [noun, *bare]


def objects_of(word: Token) -> list[Token]:
    """What a feeling is about: "loved the tea", "happy with the tea", "the tea that I love"."""
    verbs = [word, *(one for one in _later_conjuncts(word) if not children(one, *SUBJECTS))]
    for verb in [*verbs, *children(word, "xcomp")]:
        about = [one for one in children(verb, "prep", "agent") if one.lower_ in _ABOUT]
        found = children(verb, "dobj") or [noun for one in about for noun in children(one, "pobj")]
        if found and found[0].tag_ != "WDT":
            return _with_conjuncts(found[0])
    if word.dep_ == "relcl":
        return [word.head]
    return [one for one in children(word, "nsubjpass") if not is_person(one)]


def _with_conjuncts(noun: Token | None) -> list[Token]:
    return [] if noun is None else [noun, *_later_conjuncts(noun)]


def _later_conjuncts(token: Token) -> list[Token]:
    alike = (one for one in token.conjuncts if one.i > token.i and is_noun(one) == is_noun(token))
    return list(alike)[:_MOST_THINGS]


def named(token: Token) -> Token | None:
    """The noun that names what a token refers to, or None if it is only whatever is being reviewed."""
    whole = _whole_of(token)
    noun = _antecedent(whole) if whole.lower_ in (*_SINGULAR, *_PLURAL) else whole
    return noun if noun is not None and is_noun(noun) and name_of(noun) not in VAGUE_NOUNS else None


def _whole_of(token: Token) -> Token:
    """The cake, for "a piece of cake"."""
    wholes = objects_after(token, "of")
    return wholes[0] if wholes and word_of(token).lemma in PARTITIVES else token


def _antecedent(pronoun: Token) -> Token | None:
    """The nearest subject or object that agrees in number: in this sentence, or the only one in the one before."""
    if _stands_for_a_clause(pronoun):
        return None
    found = [other for other in _earlier(pronoun) if _may_stand_for(pronoun, other)]
    is_plain = found and (found[0].i >= sentence_of(pronoun).start or len({one.lower_ for one in found}) == 1)
    if not is_plain or word_of(whole := _whole_of(found[0])).filed_under in _NEVER_IT:
        return None
    return whole


def _may_stand_for(pronoun: Token, noun: Token) -> bool:
    agrees = (noun.tag_ in ("NNS", "NNPS")) == (pronoun.lower_ in _PLURAL)
    return agrees and noun.dep_ in (*SUBJECTS, "dobj", "ROOT") and is_noun(noun) and not is_person(noun)


def _stands_for_a_clause(pronoun: Token) -> bool:
    """As in "it is nice to see you"."""
    return pronoun.lower_ == "it" and pronoun.head.lemma_ == "be" and bool(children(pronoun.head, "xcomp"))


def _earlier(token: Token) -> Iterator[Token]:
    start = sentence_of(token.doc[max(0, sentence_of(token).start - 1)]).start
    return (token.doc[place] for place in range(token.i - 1, max(start, token.i - _FARTHEST_ANTECEDENT) - 1, -1))


def name_of(noun: Token) -> str:
    lemma = noun.lemma_.lower() if noun.pos_ == "VERB" else word_of(noun).lemma
    before = [one for one in children(noun, "compound") if one.i == noun.i - 1]
    if before and _are_a_brand(before[0], noun):
        return f"{before[0].lower_} {lemma}"  # its end means nothing alone
    return f"{word_of(before[0]).lemma} {lemma}" if before and lemma in BOUND_NOUNS else lemma


def _are_a_brand(first: Token, last: Token) -> bool:
    """People also give capitals to "Good Variety" and "Great Coffee"."""
    looks_so = last.pos_ == "PROPN" and first.is_title and last.is_title
    return looks_so and first.lower_ not in VERDICTS and word_of(last).filed_under != "noun.food"
