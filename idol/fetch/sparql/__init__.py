"""Reading SPARQL endpoints, none of which can be trusted to send a whole reply."""

from idol.fetch.sparql.endpoint import Endpoint
from idol.fetch.sparql.graph import Graph

__all__ = ["Endpoint", "Graph"]
