"""Speed, memory and parity, measured beside a peer. Run one as `python -m benchmarks.NAME`."""
