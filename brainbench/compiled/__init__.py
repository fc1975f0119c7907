"""What every kernel stands on: compiling and caching, a clock, and Java's generator."""
