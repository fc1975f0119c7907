"""Bagging (Breiman 1996), as in Weka."""
