# The built-in models that `quick` leaves out, with each filter and a tuned model. It needs no network.
datasets:
  - ../datasets/*.arff
models:
  - decision_stump
  - random_tree
  - rep_tree
  - part
  - jrip
  - bagging
  - adaboost
  - {name: boosted_j48, model: adaboost, params: {base: j48}}
  - {name: discretized_bayes, model: naive_bayes, filters: discretize}
  - {name: balanced_bayes, model: naive_bayes, filters: balance}
  - {name: j48_on_five, model: j48, filters: {filter: info_gain, keep: 5}}
  - {name: knn_on_cfs, model: knn, filters: cfs}
  - {name: tuned_j48, model: j48, tune: true}
repeats: 2
folds: 10
