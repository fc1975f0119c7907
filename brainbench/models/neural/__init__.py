"""Logistic nets trained row by row with momentum, for `mlp` and `modular_network`.

`network` is the way in. Small nets go to `narrow`, and larger ones to `wide`, which rounds
differently. The net's shape alone decides, so a result never depends on what is trained beside it.
"""
