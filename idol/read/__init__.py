"""Unpack, detect, parse and repair: from the bytes of a body to blocks of N-Triples."""
