"""The support vector machine of Weka's LibSVM wrapper."""
