"""Implicit Memory's signals, and the network that completes them."""
