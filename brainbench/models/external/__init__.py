"""Other libraries' classifiers and users' own: anything with scikit-learn's `fit` and `predict`."""
