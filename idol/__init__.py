"""Statistics, overlap and freshness of Linked Open Data."""
