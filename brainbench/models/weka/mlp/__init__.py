"""Weka's MultilayerPerceptron."""
