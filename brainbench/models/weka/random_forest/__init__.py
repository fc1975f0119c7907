"""Weka's RandomForest (Breiman 2001)."""
