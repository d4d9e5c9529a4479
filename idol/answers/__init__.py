"""Questions that the scans of a harvest answer: who holds what, and what is worth downloading."""
