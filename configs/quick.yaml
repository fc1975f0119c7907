# The main built-in models on the shipped datasets; `extended` has the rest. It needs no network.
datasets:
  - ../datasets/*.arff
models:
  - recall_network
  - boosted_recall_network
  - mesh
  - modular_network
  - implicit_memory
  - binary_dynamics
  - zero_r
  - one_r
  - naive_bayes
  - knn
  - j48
  - mlp
  - svm
  - smo
  - logistic
  - random_forest
repeats: 10
folds: 10
stats: {control: j48}
