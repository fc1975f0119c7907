"""Nearest neighbours (Aha, Kibler and Albert 1991), as Weka's `lazy.IBk`."""
