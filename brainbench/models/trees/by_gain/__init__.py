"""Trees that split by information gain: `random_tree`, `random_forest` and `rep_tree`."""
