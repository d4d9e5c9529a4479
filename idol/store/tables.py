"""The tables that several packages share. One that a single package uses is declared there."""

from idol.model.catalogue import Dataset, Distribution, Listing, Repository
from idol.model.history import Freshness, Observation
from idol.model.reading import Reading
from idol.store.store import Table

# The catalogue: exactly what the sources of the latest harvest list.
REPOSITORIES = Table("repositories", Repository)
DATASETS = Table("datasets", Dataset)
# Children of their dataset's key.
LISTINGS = Table("listings", Listing)
DISTRIBUTIONS = Table("distributions", Distribution)

# By distribution key. These outlive a distribution's place in the catalogue.
READINGS = Table("readings", Reading)
FRESHNESS = Table("freshness", Freshness)
# Children of their distribution's key, in order of time.
OBSERVATIONS = Table("observations", Observation)
