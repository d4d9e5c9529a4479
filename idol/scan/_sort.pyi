import numpy as np
from numpy.typing import NDArray

from idol.scan.rows import Rows

def sort_rows(rows: Rows, ranks: NDArray[np.uint32], add_values: bool) -> Rows: ...
def first_not_before(rows: Rows, ranks: NDArray[np.uint32], group: int, hash: int) -> int: ...
