"""Graph kernels as scikit-learn transformers. Importing this loads scikit-learn, so the package does it on first
use."""

from .base import Gram
from .histograms import BagOfNodes, Graphlets
from .walks import WalkCounts, WalkSequences
from .weisfeiler_lehman import ShortestPath, WeisfeilerLehman

__all__ = ["BagOfNodes", "Gram", "Graphlets", "ShortestPath", "WalkCounts", "WalkSequences", "WeisfeilerLehman"]
