"""Catalogues that are written in RDF."""
