"""Reruns Table 2 of Grover and Leskovec (2016): python -m benches.published_embedding FOLDER_OF_GRAPHS"""

import argparse
from pathlib import Path

import graphmetry as gm
import numpy as np

from .embedding import DIMENSIONS, WINDOW, macro_f1
from .harness import peer_threads
from .inputs import Input

# The graph, p, q and the paper's Macro-F1.
ROWS = [
    ("BlogCatalog", 0.25, 0.25, 0.2581),
    ("BlogCatalog", 1.0, 1.0, 0.2110),
    ("PPI", 4.0, 1.0, 0.1791),
    ("PPI", 1.0, 1.0, 0.1768),
]


def gensim_on_our_walks(graph: gm.Graph, *, p: float, q: float, seed: int) -> np.ndarray:
    """The paper's own recipe: gensim's Word2Vec on a stored corpus."""
    from gensim.models import Word2Vec

    walks = np.random.default_rng(seed).permutation(gm.random_walks(graph, p=p, q=q, seed=seed))
    corpus = [[str(node) for node in walk if node >= 0] for walk in walks.tolist()]
    model = Word2Vec(
        corpus, vector_size=DIMENSIONS, window=WINDOW, min_count=0, sg=1, epochs=1, workers=peer_threads(), seed=seed
    )
    return model.wv[[str(node) for node in range(graph.num_nodes)]]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--seeds", type=int, default=10, help="the embeddings to average over")
    arguments = parser.parse_args()
    for name, p, q, published in ROWS:
        source, scores = Input(name, arguments.folder), []
        for embed in (gm.node2vec, gensim_on_our_walks):
            runs = (embed(source.graph, p=p, q=q, seed=seed) for seed in range(arguments.seeds))
            scores.append(np.mean([macro_f1(vectors, source.memberships, splits=10) for vectors in runs]))
        print(
            f"{name:<12} p={p:<5g} q={q:<5g} ours {scores[0]:.4f}   gensim {scores[1]:.4f}   paper {published}",
            flush=True,
        )


if __name__ == "__main__":
    main()
