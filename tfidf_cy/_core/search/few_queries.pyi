import numpy as np
from numpy.typing import NDArray

from tfidf_cy._core.matrix.few_documents import FewDocuments
from tfidf_cy._core.search.postings import Postings

type _Best = tuple[NDArray[np.int64], NDArray[np.float32]]

class FewQueries:
    def __init__(self, postings: Postings, columns: NDArray[np.int32], n_columns: int) -> None: ...
    def search(
        self, few: FewDocuments, texts: object, k: int, min_score: float
    ) -> _Best | None: ...
    def search_one(
        self, few: FewDocuments, text: object, k: int, min_score: float
    ) -> _Best | None: ...
