"""One-against-one support vector machines, for `svm` and `smo`."""
