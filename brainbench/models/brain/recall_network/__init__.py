"""The Recall Network (Tian, Li, Li and Li 2022), as its authors' code behaves."""
