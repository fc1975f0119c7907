"""ZeroR: the class prior, whatever the row."""
