from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from idol.scan.arrays import Indexes
from idol.scan.rows import Rows

class Combinations:
    tag_bits: int
    def __init__(
        self,
        properties: Rows,
        bounds: Indexes,
        members: NDArray[np.uint32],
        predicate_terms: NDArray[np.uint32],
        kind_ranks: NDArray[np.uint32],
        terms: int,
        first_detail: int,
    ) -> None: ...
    def count(self, patterns: Rows) -> float: ...
    def patterns(self, patterns: Rows, batch_rows: int) -> Iterator[Rows]: ...
    def pairs(self, batch_rows: int) -> Iterator[Rows]: ...
    def values_per_subject(self, pairs: Rows) -> Indexes: ...
