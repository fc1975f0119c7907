"""OneR (Holte 1993), as Weka's `rules.OneR`."""
