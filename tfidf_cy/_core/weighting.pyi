from enum import IntEnum
from typing import Any

import numpy as np
from numpy.typing import NDArray

class Frequency(IntEnum):
    RAW = ...
    BINARY = ...
    SUBLINEAR = ...
    SATURATING = ...

class Norm(IntEnum):
    NO_NORM = ...
    L1 = ...
    L2 = ...

class Weighting:
    def __init__(
        self,
        frequency: Frequency,
        idf: NDArray[Any] | None,
        norm: Norm,
        saturation: float = 0,
        saturation_per_term: float = 0,
    ) -> None: ...
    def apply(
        self,
        counts: NDArray[Any],
        values: NDArray[Any],
        indices: NDArray[Any],
        indptr: NDArray[Any],
        n_columns: int,
        n_threads: int | None,
    ) -> None: ...

def count_columns(indices: NDArray[Any], n_columns: int) -> NDArray[np.int64]: ...
