"""Naive Bayes (John and Langley 1995), as Weka's `bayes.NaiveBayes`."""
