"""Weka's baselines, with its defaults and its numbers."""
