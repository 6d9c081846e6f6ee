"""The worked examples run, and find what their data holds."""

import runpy
from pathlib import Path

import pytest

EXAMPLES = Path(__file__).parent.parent / "examples"


@pytest.fixture
def findings(capsys):
    """Runs an example, and gives each line of the form `name: value` that it prints."""

    def run(name):
        runpy.run_path(str(EXAMPLES / f"{name}.py"))
        return dict(line.split(": ", 1) for line in capsys.readouterr().out.splitlines() if ": " in line)

    return run


def test_protein_network(findings):
    found = findings("protein_network")
    assert float(found["agreement with the planted ones"]) > 0.9
    assert [name[:3] for name in found["candidates"].split()] == ["P03"] * 5


def test_molecule_classification(findings):
    found = findings("molecule_classification")
    assert float(found["accuracy with Weisfeiler-Lehman"]) > float(found["accuracy with counts of elements"]) > 0.7


def test_payment_features(findings):
    found = findings("payment_features")
    assert float(found["average precision with all features"]) > 2 * float(found["average precision with degrees"])


def test_pytorch_geometric_encodings(findings):
    pytest.importorskip("torch_geometric")
    found = findings("pytorch_geometric_encodings")
    assert float(found["accuracy with no encoding"]) < 0.5
    assert float(found["accuracy with return probabilities"]) > 0.9
    assert float(found["accuracy with Laplacian eigenpairs"]) > 0.9
