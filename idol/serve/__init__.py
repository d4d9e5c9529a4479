"""Hand the outputs to others: over HTTP and SPARQL, or into a triple store."""
