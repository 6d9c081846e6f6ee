"""Classifying molecules with the Weisfeiler-Lehman kernel and a support vector machine. It needs RDKit.

The molecules are real: the first thousand of the NCI sample that comes with RDKit. Their classes are computed, not
measured: whether RDKit's estimate of logP, a measure of how greasy a molecule is, lies above the median.
"""

from pathlib import Path

import graphmetry as gm
import numpy as np
from rdkit import Chem, RDConfig, rdBase
from rdkit.Chem.Crippen import MolLogP
from sklearn.model_selection import StratifiedKFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC

lines = Path(RDConfig.RDDataDir, "NCI", "first_5K.smi").read_text().splitlines()[:1000]
with rdBase.BlockLogs():
    # RDKit gives None for a molecule that it cannot parse.
    molecules = [molecule for line in lines if (molecule := Chem.MolFromSmiles(line.split()[0])) is not None]
log_p = np.array([MolLogP(molecule) for molecule in molecules])
is_greasy = log_p > np.median(log_p)

# Atoms are labelled by element and bonds by type. A batch converts them once, rather than in every fold.
batch = gm.GraphBatch(molecules)
print(batch)

kernels = {
    "counts of elements": gm.BagOfNodes("label", normalize=True),
    "shortest paths": gm.ShortestPath(normalize=True),
    "Weisfeiler-Lehman": gm.WeisfeilerLehman(rounds=2, normalize=True),
}
for name, kernel in kernels.items():
    model = make_pipeline(kernel, gm.Gram(), SVC(kernel="precomputed", C=10))
    scores = cross_val_score(model, batch, is_greasy, cv=StratifiedKFold(5, shuffle=True, random_state=0))
    print(f"accuracy with {name}: {scores.mean():.2f}")
