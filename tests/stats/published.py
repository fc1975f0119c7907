"""Small tables from the literature."""

import numpy as np

from brainbench.stats.means import Means

# Demšar (2006), Statistical comparisons of classifiers over multiple data sets, JMLR 7, Table 6.
DEMSAR_MODELS = ("C4.5", "C4.5+m", "C4.5+cf", "C4.5+m+cf")
DEMSAR_ROWS = {
    "adult (sample)": (0.763, 0.768, 0.771, 0.798),
    "breast cancer": (0.599, 0.591, 0.590, 0.569),
    "breast cancer wisconsin": (0.954, 0.971, 0.968, 0.967),
    "cmc": (0.628, 0.661, 0.654, 0.657),
    "ionosphere": (0.882, 0.888, 0.886, 0.898),
    "iris": (0.936, 0.931, 0.916, 0.931),
    "liver disorders": (0.661, 0.668, 0.609, 0.685),
    "lung cancer": (0.583, 0.583, 0.563, 0.625),
    "lymphography": (0.775, 0.838, 0.866, 0.875),
    "mushroom": (1.000, 1.000, 1.000, 1.000),
    "primary tumor": (0.940, 0.962, 0.965, 0.962),
    "rheum": (0.619, 0.666, 0.614, 0.669),
    "voting": (0.972, 0.981, 0.975, 0.975),
    "wine": (0.957, 0.978, 0.946, 0.970),
}
DEMSAR_AS_PRINTED = Means(DEMSAR_MODELS, np.array(list(DEMSAR_ROWS.values())))
# The paper prints two equal scores for voting, but ranks them apart.
DEMSAR = Means(
    DEMSAR_MODELS,
    np.array(list((DEMSAR_ROWS | {"voting": (0.972, 0.981, 0.9751, 0.975)}).values())),
)

# Montgomery, Design and Analysis of Experiments, Example 4.1: four pressures, six batches of resin.
GRAFT = Means(
    ("8500", "8700", "8900", "9100"),
    np.array(
        [
            [90.3, 89.2, 98.2, 93.9, 87.4, 97.9],
            [92.5, 89.5, 90.6, 94.7, 87.0, 95.8],
            [85.5, 90.8, 89.6, 86.2, 88.0, 93.4],
            [82.5, 89.5, 85.6, 87.4, 78.9, 90.7],
        ]
    ).T,
)

# After Benavoli, Corani and Mangili (2016): A and B each win ten datasets by the same margin.
PARADOX = Means(
    tuple("ABCDE"), np.repeat([[50.0, 80, 55, 60, 65], [80, 50, 45, 85, 90]], 10, axis=0)
)
