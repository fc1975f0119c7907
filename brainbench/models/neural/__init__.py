"""Logistic nets trained row by row with momentum, for `mlp` and `modular_network`.

`network` is the way in. Small nets train sixteen at a time, a net in each SIMD lane (`narrow`);
larger ones give each lane a unit (`wide`). The net's shape alone decides which, so a result never
depends on what is trained beside it.
"""
