import numpy as np
from numpy.typing import NDArray

from idol.scan.arrays import Hashes
from idol.scan.rows import Rows

class SplitTerms:
    counts: dict[str, int]
    subjects: Hashes
    subject_groups: NDArray[np.uint32]
    links: Hashes
    link_groups: NDArray[np.uint32]
    bundles: Hashes
    predicates: NDArray[np.uint32]
    def __init__(self, rows: Rows) -> None: ...
