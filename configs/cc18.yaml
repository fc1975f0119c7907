# The 72 datasets of the OpenML-CC18 suite, with brainbench's own folds in place of OpenML's.
#
# CIFAR_10, Devnagari-Script, Fashion-MNIST and mnist_784 take 3 GB of memory between them, and
# some models would need days for them. Such a cell stops at the time limit, the run ends with
# status 1, and the statistics leave its dataset out.
datasets:
  - openml-suite:99
models:
  - recall_network
  - mesh
  - modular_network
  - implicit_memory
  - binary_dynamics
  - one_r
  - naive_bayes
  - knn
  - j48
  - mlp
  - svm
repeats: 1
folds: 10
time_limit: 3600
stats: {control: recall_network, missing: drop-datasets}
