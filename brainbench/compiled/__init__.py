"""What every kernel stands on: compiling and caching, vectors, a clock, and Java's generator."""
