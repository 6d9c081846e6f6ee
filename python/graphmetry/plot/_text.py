"""The user's own words on a plot: never mathematics or TeX, and never empty boxes."""

import functools
import re
import unicodedata
from collections.abc import Sequence
from typing import Any

from matplotlib import font_manager, rcParams
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.text import Text

_MAX_CHARACTERS = 24
# Controls, surrogates, unassigned code points and line breaks: they show as nothing, or are not allowed in XML.
_UNPRINTABLE = {"Cc", "Cs", "Cn", "Zl", "Zp"}


def _escaped(character: str) -> str:
    return character.encode("unicode_escape").decode()


def printable(value: Any, most: int) -> str:
    """`value` as one line, cut to `most` characters. The cut is in the middle, since long ids often share an end."""
    text = str(value)
    if len(text) > most:
        text = f"{text[: most // 2]}…{text[-((most - 1) // 2) :]}"
    return "".join(_escaped(one) if unicodedata.category(one) in _UNPRINTABLE else one for one in text)


def _has_glyph(font_file: str, character: str) -> bool:
    try:
        return bool(font_manager.get_font(font_file).get_char_index(ord(character)))
    except (OSError, RuntimeError):
        return False  # matplotlib's list of fonts can outlive a font


@functools.cache
def _family_with(character: str) -> str | None:
    """An installed font that can draw `character`. A "last resort" font claims all, and draws boxes."""
    for font in sorted(font_manager.fontManager.ttflist, key=lambda font: font.name):
        is_regular = (font.style, font.weight) == ("normal", 400)
        if is_regular and not re.search("last ?resort", font.name, re.I) and _has_glyph(font.fname, character):
            return font.name
    return None


def set_literal(text: Text, value: Any) -> Text:
    """Makes `text` show `value`. What its font lacks comes from another, or else is spelled as `\\u6771`."""
    words = printable(value, _MAX_CHARACTERS)
    # An SVG that keeps its text as text is drawn with the viewer's fonts.
    if not words.isascii() and rcParams["svg.fonttype"] != "none":
        own_font = font_manager.findfont(text.get_fontproperties())
        fallbacks = {one: _family_with(one) for one in words if not _has_glyph(own_font, one)}
        words = "".join(_escaped(one) if fallbacks.get(one, "own") is None else one for one in words)
        text.set_fontfamily([*text.get_fontfamily(), *dict.fromkeys(filter(None, fallbacks.values()))])
    text.set(text=words, parse_math=False, usetex=False)
    return text


def add_legend(
    ax: Axes, handles: Sequence[Artist], names: Sequence[Any], notes: Sequence[str] = (), **options: Any
) -> None:
    """Each entry is a name, and then its note if there are any."""
    # The names go in afterwards, since matplotlib may leave out one that starts with an underscore.
    legend = ax.legend(
        handles, [" "] * len(handles), fontsize="small", edgecolor="none", framealpha=0.9, handlelength=1.2, **options
    )
    for text, name, note in zip(legend.get_texts(), names, notes or [""] * len(names), strict=True):
        text.set_text(set_literal(text, name).get_text() + note)
