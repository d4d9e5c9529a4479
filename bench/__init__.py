"""Benchmarks: each is the whole `idol run`, beside a peer on the same cores. See `scripts/bench --help`."""
