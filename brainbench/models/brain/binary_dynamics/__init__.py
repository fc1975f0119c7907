"""Binary dynamical systems as classifiers (Oparin et al., doi 10.47350/AICTS.2020.15)."""
