"""Runs NetworkX's own tests through the backend, and counts those in which graphmetry answered a call.

The suite passes over every call that a backend declines, so its own total says little. Arguments are NetworkX
packages to test, such as `networkx.algorithms.centrality`, and options for pytest.
"""

import os
import sys
from collections import Counter
from typing import Any

import pytest

os.environ.update(NETWORKX_TEST_BACKEND="graphmetry", NETWORKX_FALLBACK_TO_NX="True")


class AnswerCounter:
    """A pytest plugin."""

    def __init__(self) -> None:
        self.test = ""
        self.answered_tests: set[str] = set()
        self.answers: Counter[str] = Counter()

    def pytest_collection_finish(self) -> None:
        from graphmetry._networkx.serving import SERVED, Served

        call = Served.__call__

        def counted(served: Served, *args: Any, **kwargs: Any) -> Any:
            result = call(served, *args, **kwargs)
            self.answers[served.name] += 1
            self.answered_tests.add(self.test)
            return result

        Served.__call__ = counted  # type: ignore[method-assign,assignment]
        self.answers.update(dict.fromkeys(SERVED, 0))

    def pytest_runtest_logstart(self, nodeid: str) -> None:
        self.test = nodeid

    def pytest_terminal_summary(self, terminalreporter: Any) -> None:
        import networkx as nx

        passed = {report.nodeid for report in terminalreporter.stats.get("passed", [])}
        terminalreporter.write_line(
            f"NetworkX {nx.__version__}: graphmetry answered {self.answers.total():,} calls, to {len(+self.answers)} "
            f"functions, in {len(passed & self.answered_tests):,} of the {len(passed):,} tests that passed."
        )
        unreached = sorted(name for name, count in self.answers.items() if not count)
        terminalreporter.write_line(f"Never answered: {', '.join(unreached) or 'none'}")


if __name__ == "__main__":
    import networkx

    arguments = sys.argv[1:]
    if not any(argument.startswith("networkx") for argument in arguments):
        arguments.append("networkx")
    # This project's pytest settings are not meant for NetworkX's tests.
    settings = ["-c", os.devnull, "--rootdir", networkx.__path__[0], "-p", "no:cacheprovider"]
    sys.exit(pytest.main(["-q", *settings, "--pyargs", *arguments], plugins=[AnswerCounter()]))
