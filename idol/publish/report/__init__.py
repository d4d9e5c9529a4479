"""The report: a static site that is built from the same parts as the other outputs."""
