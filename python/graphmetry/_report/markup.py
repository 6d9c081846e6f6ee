"""The pieces of a page. They are built as a tree, so text is escaped in one place and can never become markup."""

import base64
import io
import threading
import warnings
from collections.abc import Callable, Iterable, Sequence
from importlib.resources import files
from typing import TypeAlias
from xml.etree.ElementTree import Element, tostring

import matplotlib.style
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from .._core import __version__
from ..plot._text import printable

Content: TypeAlias = Element | str

_MAX_CHARACTERS = 300
# The browser itself then refuses to run or fetch anything.
_POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"
# Text stays text, so the browser's fonts draw any script. The salt makes the same plot give the same bytes.
_PLOT_STYLE = {"svg.fonttype": "none", "svg.hashsalt": "graphmetry"}
_PLOT_WIDTH = 4.4
# A style holds for the whole process, and a Dask worker makes several reports at once.
_DRAWING = threading.Lock()


def tag(name: str, /, *contents: Content, **attributes: str) -> Element:
    """`class_` stands for `class`, and `http_equiv` for `http-equiv`."""
    element = Element(name, {key.rstrip("_").replace("_", "-"): value for key, value in attributes.items()})
    for content in contents:
        if isinstance(content, Element):
            element.append(content)
        elif len(element):
            element[-1].tail = (element[-1].tail or "") + content
        else:
            element.text = (element.text or "") + content
    return element


def number(value: float) -> str:
    """Whole numbers in full, and others to three digits."""
    if value < 1e15 and (value >= 100 or float(value).is_integer()):
        return f"{value:,.0f}"
    return f"{value:#.3g}".rstrip(".").replace("e-0", "e-")


def table(caption: str, headings: Sequence[str], rows: Iterable[Sequence[Content | float]]) -> Element:
    """Columns of numbers are set to the right."""
    rows = list(rows)
    kinds = ["words" if rows and isinstance(rows[0][place], Content) else "number" for place in range(len(headings))]

    def line(name: str, cells: Sequence[Content | float]) -> Element:
        contents = (cell if isinstance(cell, Content) else number(cell) for cell in cells)
        return tag("tr", *(tag(name, content, class_=kind) for content, kind in zip(contents, kinds, strict=True)))

    body = tag("tbody", *(line("td", row) for row in rows))
    return tag("table", tag("caption", caption), tag("thead", line("th", headings)), body)


def figure(caption: str, draw: Callable[[Axes], object], *, height: float) -> Element:
    """A plot, as an image within the page. It is narrow, so that its text can still be read on a phone."""
    svg = io.BytesIO()
    with _DRAWING, matplotlib.style.context(["default", _PLOT_STYLE]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        canvas = Figure((_PLOT_WIDTH, height), layout="constrained")
        draw(canvas.subplots())
        canvas.savefig(svg, format="svg", metadata=dict.fromkeys(["Creator", "Date", "Format", "Type"]))
    image = tag("img", src=f"data:image/svg+xml;base64,{base64.b64encode(svg.getvalue()).decode()}", alt=caption)
    return tag("figure", image, tag("figcaption", caption))


def section(heading: str, lead: str, *panels: Element, layout: str = "halves") -> Element:
    return tag("section", tag("h2", heading), tag("p", lead), tag("div", *panels, class_=layout))


def page(title: str, subtitle: str, sections: Iterable[Element]) -> str:
    title, subtitle = printable(title, _MAX_CHARACTERS), printable(subtitle, _MAX_CHARACTERS)
    head = tag(
        "head",
        tag("meta", charset="utf-8"),
        tag("meta", http_equiv="Content-Security-Policy", content=_POLICY),
        tag("meta", name="viewport", content="width=device-width, initial-scale=1"),
        tag("title", title),
        tag("style", files(__package__).joinpath("style.css").read_text("utf-8")),
    )
    body = tag(
        "body",
        tag("header", tag("h1", title), tag("p", subtitle)),
        tag("main", *sections),
        tag("footer", f"Made by graphmetry {__version__}"),
    )
    return f"<!DOCTYPE html>\n{tostring(tag('html', head, body, lang='en'), 'unicode', method='html')}\n"
