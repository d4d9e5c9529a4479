"""Where a run keeps its work: sorted tables of small records, and blobs for bulk data."""
