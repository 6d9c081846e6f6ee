"""Reruns Table 1 of Shervashidze et al. (2011): python -m benches.published_kernels FOLDER_OF_TU_ZIP_FILES

Ten-fold cross-validation of a C-SVM. The number of rounds, the cost and whether to normalise are chosen
within each training fold, on a held-out fifth of it.
"""

import argparse
import itertools
from pathlib import Path

import graphmetry as gm
import numpy as np
from sklearn.model_selection import StratifiedKFold, train_test_split
from sklearn.svm import SVC

DATA_SETS = ("MUTAG", "NCI1", "ENZYMES", "DD")
# Each kernel's base, its most rounds, and the paper's accuracies.
KERNELS = {
    "WL subtree": ("subtree", 10, (82.05, 82.19, 52.22, 79.78)),
    "WL edge": ("edge", 3, (81.06, 84.37, 53.17, 77.95)),
    "WL shortest path": ("shortest_path", 2, (83.78, 84.55, 59.05, 79.43)),
    "shortest path": ("shortest_path", 0, (87.28, 73.47, 41.68, 78.45)),
}
COSTS = (1, 10, 100, 1000)
# A large cost on a kernel that cannot separate the classes would run for minutes, and never wins.
MAX_ITERATIONS = 100_000


def candidates(batch: gm.GraphBatch, base: str, most_rounds: int) -> list[np.ndarray]:
    """The kernel for each number of rounds, scaled to a mean diagonal of 1, and normalised. Labels play no part."""
    matrices, total = [], np.zeros((len(batch), len(batch)))
    for colored in gm.WeisfeilerLehman(most_rounds, edge_labels=False).relabel(batch):
        total += gm.gram(gm.WeisfeilerLehman(0, base).fit_transform(colored))
        lengths = np.sqrt(np.maximum(total.diagonal(), 1))
        matrices += [
            (total / total.diagonal().mean()).astype(np.float32),
            (total / np.outer(lengths, lengths)).astype(np.float32),
        ]
    return matrices


def scores(
    matrix: np.ndarray, classes: np.ndarray, train: np.ndarray, test: np.ndarray, costs: tuple[int, ...]
) -> list[float]:
    seen, unseen = (matrix[rows][:, train].astype(np.float64) for rows in (train, test))
    return [
        SVC(kernel="precomputed", C=cost, max_iter=MAX_ITERATIONS)
        .fit(seen, classes[train])
        .score(unseen, classes[test])
        for cost in costs
    ]


def accuracy(matrices: list[np.ndarray], classes: np.ndarray, seed: int) -> float:
    results = []
    for train, test in StratifiedKFold(10, shuffle=True, random_state=seed).split(classes, classes):
        inner, held_out = train_test_split(train, test_size=0.2, stratify=classes[train], random_state=seed)
        tried = [score for matrix in matrices for score in scores(matrix, classes, inner, held_out, COSTS)]
        matrix, cost = list(itertools.product(matrices, COSTS))[np.argmax(tried)]
        results += scores(matrix, classes, train, test, (cost,))
    return 100 * float(np.mean(results))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--repeats", type=int, default=10, help="of the whole cross-validation")
    parser.add_argument("--sets", nargs="+", default=DATA_SETS, choices=DATA_SETS)
    arguments = parser.parse_args()
    for name in arguments.sets:
        batch = gm.read_batch(arguments.folder / f"{name}.zip")
        for kernel, (base, most_rounds, published) in KERNELS.items():
            matrices = candidates(batch, base, most_rounds)
            runs = [accuracy(matrices, batch.targets, seed) for seed in range(arguments.repeats)]
            print(
                f"{name:<8} {kernel:<17} {np.mean(runs):.1f} ± {np.std(runs):.1f}   paper "
                f"{published[DATA_SETS.index(name)]}",
                flush=True,
            )


if __name__ == "__main__":
    main()
