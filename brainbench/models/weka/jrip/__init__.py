"""RIPPER (Cohen 1995), as Weka's `rules.JRip`."""
