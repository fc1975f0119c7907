# The study of the Recall Network paper (Tian et al. 2022): its 263 UCI datasets and its six
# baselines, with the models of the other four papers beside them.
#
# The datasets are downloaded once. `--source pinned` prefers the files closest to the paper's,
# and `brainbench datasets uci263` lists them. There is no time limit, so that the result does
# not depend on the machine.
datasets:
  - uci263
models:
  - {model: recall_network, params: {absolute_tolerance: true}}  # as its authors' code
  - boosted_recall_network
  - mesh
  - modular_network
  - implicit_memory
  - binary_dynamics
  - one_r
  - naive_bayes
  - {model: knn, params: {widen_ranges: true}}  # Weka's IBk, as the paper ran it
  - {model: j48, params: {absolute_tolerance: true}}  # as Weka's
  - mlp
  - svm
repeats: 10
folds: 10
skip: []  # no cell takes hours; the longest is svm on connect-4
stats: {control: recall_network, missing: drop-datasets}
