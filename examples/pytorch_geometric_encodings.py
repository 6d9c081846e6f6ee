"""Encodings that let a graph neural network tell graphs apart. It needs PyTorch and PyTorch Geometric.

The graphs are synthetic: rings of 41 nodes in which each node is also joined to the one `skip` places on. The class is
the skip. Every node has degree 4, so message passing alone sees no difference between them.
"""

import graphmetry as gm
import networkx as nx
import numpy as np
import torch
from torch_geometric.data import Batch, Data
from torch_geometric.nn import GIN, global_mean_pool

NODES, SKIPS, COPIES = 41, (2, 3, 4, 5), 10
torch.manual_seed(0)


def ring(label: int) -> Data:
    """With its nodes in a random order."""
    arcs = torch.tensor(list(nx.circulant_graph(NODES, [1, SKIPS[label]]).to_directed().edges)).T
    return Data(edge_index=torch.randperm(NODES)[arcs], num_nodes=NODES, y=torch.tensor([label]))


data = Batch.from_data_list([ring(label) for _ in range(COPIES) for label in range(len(SKIPS))])
is_training = torch.arange(data.num_graphs) < data.num_graphs // 2

# Each encoding takes one call for all the graphs, and has a row for each node in the order of `data`.
batch = gm.GraphBatch(data)
laplacian = gm.laplacian_encoding(batch, 4)
encodings = {
    "no encoding": np.ones((data.num_nodes, 1)),
    "return probabilities": gm.return_probabilities(batch, 8),
    "Laplacian eigenpairs": np.hstack([laplacian.vectors, laplacian.values[data.batch.numpy()]]),
}

for name, encoding in encodings.items():
    x = torch.tensor((encoding - encoding.mean(axis=0)) / (encoding.std(axis=0) + 1e-6), dtype=torch.float32)
    network = GIN(x.shape[1], hidden_channels=16, num_layers=2, out_channels=len(SKIPS))
    optimizer = torch.optim.Adam(network.parameters(), lr=0.01)
    for _ in range(60):
        optimizer.zero_grad()
        logits = global_mean_pool(network(x, data.edge_index), data.batch)
        torch.nn.functional.cross_entropy(logits[is_training], data.y[is_training]).backward()
        optimizer.step()
    print(f"accuracy with {name}: {(logits.argmax(dim=1) == data.y)[~is_training].float().mean():.2f}")
