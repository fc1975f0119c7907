"""Datasets: their type, their readers, and where they are fetched from."""
