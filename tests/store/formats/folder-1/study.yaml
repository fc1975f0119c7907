datasets:
  - labor.arff
  - {path: iris.arff, test: [41, 110]}
models:
  - zero_r
  - j48
  - recall_network
  - svm
  - {name: bayes, model: sklearn.naive_bayes.GaussianNB}
  - {name: broken, model: sklearn.neighbors.KNeighborsClassifier, params: {n_neighbors: 999}}
repeats: 2
folds: 3
noise: {kind: gaussian, levels: [0.5]}
skip: {model: j48, datasets: iris}
