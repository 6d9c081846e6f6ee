"""Reruns Zhang and Chen's (2018) AUC table, and figures on Cora: python -m benches.published_prediction
FOLDER_OF_GRAPHS"""

import argparse
from pathlib import Path

import graphmetry as gm
import numpy as np
import scipy.sparse

METHODS = {
    "common_neighbors": {},
    "jaccard": {},
    "preferential_attachment": {},
    "adamic_adar": {},
    "resource_allocation": {},
    "katz": {"beta": 0.001},
    "rooted_pagerank": {},
}
# The nodes of each graph, isolated ones included, and the published AUC of each method.
AUC = {
    "USAir": (332, (93.80, 89.79, 88.84, 95.06, 95.77, 92.88, 94.67)),
    "NS": (1589, (94.42, 94.43, 68.65, 94.45, 94.45, 94.85, 94.89)),
    "PB": (1222, (92.04, 87.41, 90.14, 92.36, 92.46, 92.92, 93.54)),
    "Celegans": (297, (85.13, 80.19, 74.79, 86.95, 87.49, 86.34, 90.32)),
    "Power": (4941, (58.80, 58.79, 44.33, 58.79, 58.79, 65.39, 66.00)),
}


def links(folder: Path) -> None:
    print(f"| Graph | {' | '.join(METHODS)} |")
    for name, (size, published) in AUC.items():
        graph = gm.read(folder / f"{name}.edges.gz", nodes=range(size))
        ours = 100 * gm.evaluate_links(graph, METHODS, repeats=10, seed=0)["auc"].to_numpy().reshape(10, -1).mean(
            axis=0
        )
        print(
            f"| {name} | {' | '.join(f'{a:.1f} ({b:.1f})' for a, b in zip(ours, published, strict=True))} |", flush=True
        )


def cora(folder: Path) -> None:
    graph = gm.read(folder / "cora.edges.gz")
    labels, words, test = (
        np.loadtxt(folder / f"cora.{part}.gz", dtype=np.int32) for part in ("labels", "features", "test_nodes")
    )
    features, classes = scipy.sparse.csr_array((np.ones(len(words)), tuple(words.T))), labels[:, 1]
    methods = {
        "relational": gm.relational_classification,
        "belief propagation": gm.belief_propagation,
        "iterative": lambda graph, labels, **options: gm.iterative_classification(graph, features, labels, **options),
    }
    for name, method in methods.items():
        folded = method(graph, dict(labels.tolist()), folds=10, seed=0).predicted == classes
        planetoid = method(graph, dict(labels[:140].tolist()), seed=0).predicted[test] == classes[test]
        print(
            f"Cora, {name}: {100 * folded.mean():.1f} over 10 folds, "
            f"{100 * planetoid.mean():.1f} on the Planetoid split",
            flush=True,
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    links(parser.parse_args().folder)
    cora(parser.parse_args().folder)
