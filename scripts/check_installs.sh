#!/usr/bin/env bash
# Installs the last commit as a wheel, as a source distribution and from a git URL, each into a clean environment
# outside the checkout, with the oldest dependencies allowed and with the newest, and runs the main job from each.
# Then runs the Python tests on both sets of versions. Needs uv; `make installs` brings it.
set -euo pipefail

checkout=$(cd "$(dirname "$0")/.." && pwd)
# The oldest libraries have wheels only for old Pythons, and the newest only for new ones.
oldest_python=${OLDEST_PYTHON:-python3}
newest_python=${NEWEST_PYTHON:-python3}
export CARGO_TARGET_DIR=${CARGO_TARGET_DIR:-$checkout/target/installs}

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
git clone --quiet "$checkout" source
cp source/examples/friends.csv .

lowest() { uv pip compile --quiet --python "$oldest_python" --resolution lowest-direct --no-deps "$@"; }
lowest --all-extras source/pyproject.toml -o oldest.txt >/dev/null
grep '^requires = ' source/pyproject.toml | cut -d '"' -f 2 | lowest - -o oldest-builder.txt >/dev/null
echo 'pyparsing<3.3' >>oldest.txt # later ones warn when the oldest matplotlib loads, and warnings fail the tests
touch newest.txt

uv build --quiet --python "$oldest_python" --wheel --build-constraints oldest-builder.txt source -o dist
uv build --quiet --python "$oldest_python" --sdist source -o dist
wheel=$(echo "$work"/dist/*.whl)

install() { # AGE REQUIREMENT...: makes the environment `env` anew
    local python=${1}_python
    uv venv --quiet --clear --python "${!python}" env
    uv pip install --quiet --python env --constraints "$1.txt" "${@:2}"
}

for package in "$wheel" "$work"/dist/*.tar.gz "git+file://$work/source"; do
    for age in oldest newest; do
        echo "== $age versions, ${package/$work\//}"
        install $age "$package"
        env/bin/graphmetry features friends.csv -o features.parquet
        env/bin/graphmetry features friends.csv --features all -o all.parquet
        env/bin/python -W error - <<'CHECK'
import networkx as nx
import pyarrow.parquet as pq

assert pq.read_table("features.parquet").shape == (10, 22)
assert pq.read_table("all.parquet").shape == (10, 83)
assert nx.betweenness_centrality(nx.path_graph(3), backend="graphmetry") == {0: 0, 1: 1, 2: 0}
CHECK
        rm features.parquet all.parquet
    done
done

failed=0
for age in ${TESTED_VERSIONS-oldest newest}; do
    echo "== $age versions, the tests"
    install "$age" "graphmetry[dask,plot] @ file://$wheel" --group source/pyproject.toml:dev
    env/bin/python --version
    uv pip freeze --quiet --python env | grep -f <(grep -o '^[a-z-]*==' oldest.txt | sed 's/^/^/') | xargs
    (cd source && ../env/bin/pytest -q) || failed=1
done
exit $failed
