"""Parts of speech, and the names that taggers give them."""

from typing import Literal, get_args

Pos = Literal["adj", "verb", "noun", "adv"]
ALL_POS: tuple[Pos, ...] = get_args(Pos)
LETTERS: dict[Pos, str] = {"adj": "a", "verb": "v", "noun": "n", "adv": "r"}

# Ours, in full, WordNet's, and then the Universal and Penn tags.
_NAMES: dict[Pos, str] = {
    "adj": "adj adjective a s jj jjr jjs",
    "verb": "verb v aux vb vbd vbg vbn vbp vbz",
    "noun": "noun n propn nn nns nnp nnps",
    "adv": "adv adverb r rb rbr rbs",
}
POS_NAMES: dict[str, Pos] = {name: pos for pos, names in _NAMES.items() for name in names.split()}
_OTHER_TAGS = """adp cconj conj det intj num part pron punct sconj space sym x prt
cc cd dt ex fw in ls md pdt pos prp prp$ rp to uh wdt wp wp$ wrb hyph nfp add afx -lrb- -rrb- _sp"""


def pos_named(name: str) -> Pos | None:
    return POS_NAMES.get(name.strip().lower().rstrip("."))


def is_function_tag(name: str) -> bool:
    """A Penn or Universal tag of a class that WordNet does not hold, such as DT or PUNCT."""
    return name.lower() in _OTHER_TAGS.split() or not any(map(str.isalnum, name))
