"""Weka's RandomTree."""
