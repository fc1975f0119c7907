"""What decision trees share: nodes, sorted lists of rows, routing and prediction."""
