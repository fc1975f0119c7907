"""Weka's REPTree."""
