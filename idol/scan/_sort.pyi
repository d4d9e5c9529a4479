import numpy as np
from numpy.typing import NDArray

from idol.scan.rows import OnDuplicate, Rows

def sort_rows(array: Rows, ranks: NDArray[np.uint32], on_duplicate: OnDuplicate) -> Rows: ...
def lower_bound(rows: Rows, ranks: NDArray[np.uint32], group: int, hash: int) -> int: ...
