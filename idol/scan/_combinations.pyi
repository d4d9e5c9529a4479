import numpy as np
from numpy.typing import NDArray

from idol.scan.arrays import Hashes, Indexes
from idol.scan.rows import Rows

class Combinations:
    def __init__(
        self,
        properties: Rows,
        patterns: Rows,
        bounds: Indexes,
        members: NDArray[np.uint32],
        predicate_ranks: NDArray[np.uint32],
        kind_ranks: NDArray[np.uint32],
        terms: int,
        first_detail: int,
    ) -> None: ...
    def count(self) -> float: ...
    def pairs(self, start: int, stop: int, most: int) -> NDArray[np.uint64] | None: ...
    def patterns(self, start: int, stop: int, most: int) -> NDArray[np.uint64] | None: ...
    def values_per_subject(self, pairs: Hashes) -> Indexes: ...
