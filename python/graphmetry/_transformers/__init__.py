"""Graph kernels as scikit-learn transformers. They load on first use, since scikit-learn is slow to import."""

from .base import Gram
from .histograms import BagOfNodes, Graphlets
from .walks import WalkCounts, WalkSequences
from .weisfeiler_lehman import ShortestPath, WeisfeilerLehman

__all__ = ["BagOfNodes", "Gram", "Graphlets", "ShortestPath", "WalkCounts", "WalkSequences", "WeisfeilerLehman"]
