"""Weka's DecisionStump."""
