"""Which columns of a table hold the source, the target and the weight, judging by their headings."""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple, TypeAlias

from .._arguments import show, show_some

# A heading or a 0-based position. For the weight, False reads none and True insists on one.
ColumnChoice: TypeAlias = str | int | None

_SOURCE_WORDS = ("source", "src", "from", "origin", "sender", "start", "head", "parent", "citing", "follower")
_TARGET_WORDS = (
    *("target", "tgt", "trg", "dst", "dest", "destination", "to", "receiver", "recipient"),
    *("end", "tail", "child", "cited", "followee", "sink"),
)
_NOUNS = "id|nid|node|vertex|name|label|user|account|author|actor|person|item|gene|protein|interactor|symbol|ip|address"
_NOUN_PHRASE = re.compile(f"(?:{_NOUNS})*")
_NUMBERED = re.compile(f"((?:{_NOUNS})+)(1|a)((?:{_NOUNS})*)")
# Alone, these more often head times than nodes.
_WEAK_WORDS = ("start", "head", "parent")


class Columns(NamedTuple):
    source: int
    target: int
    weight: int | None


def simplify(heading: Any) -> str:
    return re.sub(r"[\W_]+", "", str(heading).casefold())


def customary_pair(headings: Sequence[Any]) -> tuple[int, int] | None:
    """The source and the target, if they have names like `from` and `to`, `Source ID` or `protein1`."""
    names = [simplify(heading) for heading in headings]
    found = []
    for source, name in enumerate(names[:200]):
        partners: list[tuple[str, int]] = []  # the target's name, and how unlikely the pair is
        for word in (word for word in _SOURCE_WORDS if name.startswith(word) or name.endswith(word)):
            rest = name.replace(word, "", 1)
            plain = bool(_NOUN_PHRASE.fullmatch(rest)) and (rest != "" or word not in _WEAK_WORDS)
            if plain or source == 0:
                partners += [(name.replace(word, other, 1), len(rest) + 100 * (not plain)) for other in _TARGET_WORDS]
        if match := _NUMBERED.fullmatch(name):
            partners.append((match[1] + {"1": "2", "a": "b"}[match[2]] + match[3], len(name)))
        found += [(doubt, source, names.index(partner)) for partner, doubt in partners if partner in names]
    return min(found)[1:] if found else None


def find_column(option: str, choice: str | int, headings: Sequence[Any] | None, width: int) -> int:
    """The position of the column that the user chose with `option`."""
    if headings is not None:
        same = [place for place, heading in enumerate(headings) if heading == choice]
        alike = [
            place for place, heading in enumerate(headings) if str(heading).strip().casefold() == str(choice).casefold()
        ]
        if len(matches := same or (alike if isinstance(choice, str) else [])) > 1:
            raise ValueError(f"{len(matches)} columns are headed {show(choice)}; give a position with {option}=")
        if matches:
            return matches[0]
    if str(choice).isdecimal() and int(choice) < width:
        return int(choice)
    known = (
        f"the columns are {show_some(headings)}"
        if headings is not None
        else f"there is no header, so give a position below {width}"
    )
    raise ValueError(f"{option}={show(choice)} names no column; {known}")


def choose_columns(
    headings: Sequence[Any] | None,
    usable: Sequence[int],
    source: ColumnChoice = None,
    target: ColumnChoice = None,
    weight: ColumnChoice = None,
) -> Columns:
    """`usable` are the ascending positions that defaults may fall on. A table without a header has no `headings`."""
    width = len(headings) if headings is not None else max(usable, default=-1) + 1
    chosen = {
        option: find_column(option, choice, headings, width)
        for option, choice in (("source", source), ("target", target), ("weight", weight))
        if choice is not None and not isinstance(choice, bool)
    }
    if len(set(chosen.values())) < len(chosen):
        raise ValueError("the source, the target and the weight must be different columns")
    free = [column for column in usable if column not in chosen.values()]
    seeks_weight = weight is None or weight is True
    named = [
        column for column in free if headings is not None and simplify(headings[column]) in ("weight", "edgeweight")
    ]
    if seeks_weight and len(named) > 1:
        raise ValueError(f"{len(named)} columns are headed 'weight'; give the position of one with weight=")
    free = [column for column in free if column not in named]
    for option, column in zip(("source", "target"), customary_pair(headings or []) or (), strict=False):
        if option not in chosen and column in free:
            chosen[option] = free.pop(free.index(column))
    for option in ("source", "target"):
        if option not in chosen:
            if not free:
                raise ValueError(f"an edge table needs a source and a target column, and this has no {option}")
            chosen[option] = free.pop(0)
    if seeks_weight and (named or (headings is None and len(usable) == 3)):
        chosen["weight"] = (named or free)[0]
    if weight is True and "weight" not in chosen:
        raise ValueError("no column is headed 'weight'; name one with weight=")
    return Columns(chosen["source"], chosen["target"], chosen.get("weight"))
