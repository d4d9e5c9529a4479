"""Which distributions hold the same triples."""
