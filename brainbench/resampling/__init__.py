"""How rows are divided for training and testing: one module a scheme."""
