"""Statistics, overlap and freshness of Linked Open Data."""

__version__ = "0.1.0"
