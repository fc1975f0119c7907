"""Rules from partial C4.5 trees (Frank and Witten 1998), as Weka's `rules.PART`."""
