"""Ridge logistic regression (le Cessie and van Houwelingen 1992), as Weka's `Logistic`."""
