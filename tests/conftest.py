import graphmetry as gm
import pytest
from graphmetry import _core


@pytest.fixture(params=_core.simd_levels())
def every_simd_level(request):
    with gm.config(simd=request.param):
        yield


@pytest.fixture
def save(tmp_path):
    """Writes text or bytes to a file of the given name."""

    def write(content, name="edges.csv"):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / name

    return write
