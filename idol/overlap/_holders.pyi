import numpy as np
from numpy.typing import NDArray

from idol.scan.arrays import Hashes, Indexes

class HolderSets:
    sizes: Indexes
    members: NDArray[np.uint32]
    counts: Indexes
    numbers: NDArray[np.int32]
    def __init__(self, holders: NDArray[np.uint32], hashes: Hashes, only_shared: bool) -> None: ...
