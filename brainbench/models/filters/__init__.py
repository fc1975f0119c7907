"""Changes to the columns of a table, each decided by the training rows alone."""
