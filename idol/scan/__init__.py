"""From blocks of N-Triples to counts, fingerprints and Bloom filters."""
