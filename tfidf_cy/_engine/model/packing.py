"""A Model as JSON values and flat arrays: what a file, a pickle and a deep copy all hold."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tfidf_cy._core.terms.terms import Terms, from_arrays
from tfidf_cy._engine.model.model import Model
from tfidf_cy._engine.model.spellings import Spellings
from tfidf_cy._engine.term_arrays import narrowed
from tfidf_cy._support import checks
from tfidf_cy.config import Config


class Packed(NamedTuple):
    header: dict[str, Any]
    arrays: dict[str, NDArray[Any]]

    def arrays_under(self, prefix: str) -> dict[str, NDArray[Any]]:
        """The arrays, named as those of an estimator within another."""
        return {f"{prefix}/{name}": array for name, array in self.arrays.items()}

    def inner(self, prefix: str, header: dict[str, Any]) -> Packed:
        """The inverse: the estimator with this header, whose arrays are under that prefix."""
        names = [name for name in self.arrays if name.startswith(f"{prefix}/")]
        return Packed(header, {name[len(prefix) + 1 :]: self.arrays[name] for name in names})


def pack_model(model: Model) -> Packed:
    header = {
        "weighting": vars(model.weighting).copy(),
        "is_given": model.is_given,
        "n_documents": model.n_documents,
        "mean_length": model.mean_length,
        "separator": model.separator,
        "unicode_version": model.unicode_version,
    }
    arrays = {} if model.terms is None else _term_arrays("terms", model.terms)
    if model.idf is not None:
        arrays["idf"] = model.idf
    if model.document_frequency is not None:
        arrays["document_frequency"] = narrowed(model.document_frequency)
    if model.spellings is not None:
        spellings = model.spellings.used_in(model.names, model.separator)
        arrays |= _term_arrays("words", spellings.words) | _term_arrays("stems", spellings.stems)
    return Packed(header, arrays)


def unpack_model(packed: Packed) -> Model:
    """Checks everything that a kernel relies on, and raises ValueError or LookupError."""
    header, arrays = packed
    idf, df, spellings = arrays.get("idf"), arrays.get("document_frequency"), None
    if idf is not None:
        if idf.dtype.kind != "f" or np.isnan(idf).any():
            raise ValueError("the idf is not an array of numbers")
        idf = idf.copy()
    terms = _terms(arrays, "terms") if "terms.text" in arrays else None
    if df is not None:
        if df.dtype.kind != "u" or (terms is not None and len(df) != len(terms)):
            raise ValueError("the document frequencies do not fit the terms")
        df = df.astype(np.int64)
        df.flags.writeable = False
    if "words.text" in arrays:
        words, stems = _terms(arrays, "words"), _terms(arrays, "stems")
        if len(words) != len(stems):
            raise ValueError("the stems do not fit their words")
        spellings = Spellings(words, stems, np.ones(len(words), np.int64))
    n_documents = header["n_documents"]
    if not (n_documents is None or (type(n_documents) is int and n_documents >= 0)):
        raise ValueError("the number of documents is not a count")
    return Model(
        Config().replace(**header["weighting"]).weighting,
        terms,
        checks.flag("is_given", header["is_given"]),
        idf,
        n_documents,
        df,
        checks.number_between(0)("mean_length", header["mean_length"]),
        spellings,
        checks.text("separator", header["separator"]),
        checks.optional(checks.version)("unicode_version", header["unicode_version"]),
    )


def _term_arrays(name: str, terms: Terms) -> dict[str, NDArray[Any]]:
    return dict(zip((f"{name}.text", f"{name}.lengths"), terms.to_arrays(), strict=True))


def _terms(arrays: dict[str, NDArray[Any]], name: str) -> Terms:
    return from_arrays(arrays[f"{name}.text"], arrays[f"{name}.lengths"])
