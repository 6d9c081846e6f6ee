"""The examples in the docstrings and the docs run, and print what they show. The docs' links lead somewhere."""

import ast
import doctest
import re
from pathlib import Path

import graphmetry as gm
import pytest
from matplotlib import pyplot

ROOT = Path(__file__).parent.parent
PACKAGE = Path(gm.__file__).parent
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/*.md"))]


def docstrings():
    """From the source, so that no method, private function or lazily loaded module is missed."""
    for path in sorted(PACKAGE.rglob("*.py")):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef):
                place = f"{path.relative_to(PACKAGE).as_posix()}:{getattr(node, 'lineno', 1)}"
                yield place, ast.get_docstring(node) or ""


TEXTS = dict(docstrings()) | {page.name: page.read_text(encoding="utf-8").replace("```", "") for page in PAGES}


@pytest.mark.parametrize("name", [name for name, text in TEXTS.items() if ">>>" in text])
def test_examples(name, monkeypatch):
    monkeypatch.chdir(ROOT)
    pyplot.switch_backend("agg")
    examples = doctest.DocTestParser().get_doctest(TEXTS[name], {"gm": gm}, name, None, 0)
    failed = doctest.DocTestRunner(optionflags=doctest.NORMALIZE_WHITESPACE).run(examples).failed
    pyplot.close("all")
    assert failed == 0


def links(page):
    return re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8"))


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def test_every_link_leads_somewhere():
    for page in PAGES:
        for file, anchor in links(page):
            target = page.parent / file if file else page
            assert target.exists(), f"{page.name} links to {file}"
            assert not anchor or anchor in anchors(target), f"{page.name} links to {file}#{anchor}"


def test_the_readme_lists_every_page():
    assert {f"docs/{page.name}" for page in ROOT.glob("docs/*.md")} <= {file for file, _ in links(ROOT / "README.md")}
