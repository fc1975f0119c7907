"""Results at rest: the SQLite store, tables from elsewhere, the regression check."""
