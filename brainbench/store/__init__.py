"""Our own results at rest: the SQLite store and the folder around it."""
