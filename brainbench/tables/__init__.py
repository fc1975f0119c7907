"""Results as tables: reading those from elsewhere, joining, the regression check."""
