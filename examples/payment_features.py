"""Features of accounts from a Parquet table of payments, and a model that uses them.

The payments are synthetic: customers pay shops and each other, and ten rings of six accounts pass money among
themselves. The model has to find the rings.
"""

import itertools
import tempfile
from pathlib import Path

import graphmetry as gm
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from sklearn.ensemble import RandomForestClassifier
from sklearn.model_selection import StratifiedGroupKFold, cross_val_score

random = np.random.default_rng(0)
accounts = np.array([f"{number:06}" for number in range(2000)])
shops, customers = accounts[:100], accounts[100:]
rings = random.choice(customers, (10, 6), replace=False)


def write_payments(path: Path) -> None:
    within_rings = [pair for ring in rings for pair in itertools.permutations(ring, 2) if random.random() < 0.4]
    pairs = np.vstack(
        [
            np.column_stack([random.choice(customers, 12000), random.choice(shops, 12000)]),
            random.choice(customers, (4000, 2)),
            within_rings,
        ]
    )
    amounts = random.lognormal(3, 1, len(pairs)).round(2)
    pq.write_table(pa.table({"payer": pairs[:, 0], "payee": pairs[:, 1], "amount": amounts}), path)


with tempfile.TemporaryDirectory() as folder:
    write_payments(path := Path(folder, "payments.parquet"))
    # One arc for each payer and payee, which weighs as much as all their payments.
    g = gm.read(path, source="payer", target="payee", weight="amount", directed=True, duplicates="sum")
print(g)

# The `node` column holds the account numbers as they were written, ready to join to other tables.
features = gm.node_features(g, ["default", "strength"])
print(f"{features.num_rows} rows and {features.num_columns} columns, from account {features['node'][0]}")

# Each ring stays within one fold. Otherwise the model would be tested on the partners of accounts that it has seen.
is_in_ring, groups = np.isin(g.nodes, rings), np.arange(g.num_nodes)
groups[g.index(rings)] = g.index(rings[:, :1])
model, folds = RandomForestClassifier(30, random_state=0), StratifiedGroupKFold(5)
for name, columns in {"degrees": ["in_degree", "out_degree"], "all features": features.column_names[1:]}.items():
    rows = np.column_stack(features.select(columns).columns)
    scores = cross_val_score(model, rows, is_in_ring, groups=groups, cv=folds, scoring="average_precision")
    print(f"average precision with {name}: {scores.mean():.2f}")
