"""Weka's own support vector machine."""
