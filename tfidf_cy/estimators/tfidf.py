"""TfidfVectorizer."""

from typing import Any, ClassVar

import numpy as np

from tfidf_cy.config import Config
from tfidf_cy.estimators.count import CountVectorizer
from tfidf_cy.estimators.idf import HasIdf
from tfidf_cy.estimators.parameters import with_parameters


@with_parameters
class TfidfVectorizer(HasIdf, CountVectorizer):
    """Turns documents into a TF-IDF matrix, as scikit-learn's class of this name does.

    >>> vec = TfidfVectorizer()
    >>> vec.fit_transform(["the cat eats", "the dog eats"]).toarray().round(2)
    array([[0.7, 0. , 0.5, 0.5],
           [0. , 0.7, 0.5, 0.5]])
    >>> vec.get_feature_names(), vec.n_documents_, vec.document_frequency_.tolist()
    (['cat', 'dog', 'eats', 'the'], 2, [1, 1, 2, 2])
    """

    dtype: Any = np.float64
    norm: str | None = "l2"
    use_idf: bool = True
    smooth_idf: bool = True
    sublinear_tf: bool = False

    _base_config: ClassVar[Config] = Config()
    _needs_floats: ClassVar[bool] = True
