"""The kernels of both Recall Networks."""
