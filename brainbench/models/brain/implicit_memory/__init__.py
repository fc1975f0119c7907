"""Implicit Memory (Ma et al. 2021): the class that best fills in a masked row wins."""
