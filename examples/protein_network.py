"""A protein network: keep the confident interactions, find complexes and bottlenecks, and rank disease candidates.

The network is synthetic: twelve planted complexes of ten proteins, and weaker interactions between them.
"""

import tempfile
from pathlib import Path

import graphmetry as gm
import networkx as nx
import numpy as np
from sklearn.metrics import adjusted_rand_score

COMPLEXES, SIZE = 12, 10


def write_interactions(path: Path) -> None:
    """A table with a score from 0 to 1000 for each pair, as databases of interactions give."""
    random = np.random.default_rng(0)
    pairs = nx.planted_partition_graph(COMPLEXES, SIZE, 0.7, 0.04, seed=0).edges
    scores = [random.integers(500, 1000) if a // SIZE == b // SIZE else random.integers(150, 500) for a, b in pairs]
    rows = [f"P{a:03}\tP{b:03}\t{score}\n" for (a, b), score in zip(pairs, scores, strict=True)]
    path.write_text("protein1\tprotein2\tcombined_score\n" + "".join(rows))


with tempfile.TemporaryDirectory() as folder:
    write_interactions(path := Path(folder, "interactions.tsv"))
    g = gm.read(path, weight="combined_score", min_weight=400)
print(g)

found, planted = gm.leiden(g, seed=0), [int(name[1:]) // SIZE for name in g.nodes]
print(f"complexes found: {found.max() + 1}")
print(f"agreement with the planted ones: {adjusted_rand_score(planted, found):.2f}")

# A confident interaction is a short step, so paths are measured by 1 / weight.
features = gm.node_features(g, ["degree", "betweenness", "orbits5"], distance="1/weight")
print("bottlenecks:", *features.sort_by([("betweenness", "descending")])["node"][:3].to_pylist())

# A walk that keeps restarting at the proteins known to be involved visits their partners most.
known = ["P030", "P031", "P032"]
visits = gm.pagerank(g, personalization=dict.fromkeys(known, 1))
print("candidates:", *[name for name in g.nodes[np.argsort(-visits)] if name not in known][:5])
