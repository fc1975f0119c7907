"""The five papers' models, and the boosted Recall Network."""
