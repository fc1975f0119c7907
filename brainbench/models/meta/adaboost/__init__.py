"""AdaBoost.M1 (Freund and Schapire 1996), as in Weka."""
