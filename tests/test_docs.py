"""The examples in the docstrings and the docs run, and print what they show."""

import doctest
from pathlib import Path

import graphmetry as gm
import pytest

ROOT = Path(__file__).parent.parent
TEXTS = {name: getattr(gm, name).__doc__ for name in gm.__all__ if name != "__version__"} | {"graphmetry": gm.__doc__}
TEXTS |= {
    path.name: path.read_text(encoding="utf-8").replace("```", "")
    for path in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
}


@pytest.mark.parametrize("name", [name for name, text in TEXTS.items() if ">>>" in text])
def test_examples(name, monkeypatch):
    monkeypatch.chdir(ROOT)
    examples = doctest.DocTestParser().get_doctest(TEXTS[name], {"gm": gm}, name, None, 0)
    assert doctest.DocTestRunner(optionflags=doctest.NORMALIZE_WHITESPACE).run(examples).failed == 0
