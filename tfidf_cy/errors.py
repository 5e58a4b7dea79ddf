"""Our errors. Each also derives from the built-in errors that scikit-learn raises in its place."""

import sys
from functools import cache
from typing import Any


class TfidfError(Exception):
    """The base of every error that tfidf_cy raises.

    An exception from a callable that you pass directly keeps its own type, and gains a note with
    the row.

    >>> from tfidf_cy import TfidfVectorizer
    >>> try:
    ...     TfidfVectorizer().fit([])
    ... except TfidfError as error:
    ...     print(error)
    empty vocabulary: there are no documents.
    """


class ParameterError(TfidfError, ValueError, TypeError):
    """A setting is unknown, invalid or at odds with another."""


class DocumentError(TfidfError, ValueError, TypeError, AttributeError):
    """The input is not a collection of documents, or one of them is missing or not text."""


class DecodeError(TfidfError, UnicodeDecodeError):
    """A document's bytes are not in the stated encoding."""

    def __reduce__(self) -> tuple[Any, ...]:
        """Without its own, tblib, which Dask pickles errors with, drops the message."""
        return type(self), self.args, vars(self)


class EmptyVocabularyError(TfidfError, ValueError):
    """A fit found no terms, or kept none."""


class LabelError(TfidfError, ValueError, TypeError):
    """A classifier's labels or sample weights are missing, mixed or not one for each document."""


class PrecisionError(TfidfError, ValueError):
    """A classifier's held-out answers were not right as often as `precision` asks."""


class MatrixError(TfidfError, ValueError, TypeError):
    """A matrix given as input has the wrong shape or values."""


class LimitError(TfidfError, OverflowError, ValueError):
    """The input is past a documented limit, or a count does not fit the dtype."""


class PluginError(TfidfError, ValueError, TypeError):
    """A plugin cannot be found or loaded, has changed, or failed on a document."""


class MissingExtraError(TfidfError, ImportError):
    """A feature needs an optional package."""

    @classmethod
    def naming(cls, feature: str, package: str, extra: str) -> MissingExtraError:
        return cls(
            f"{feature} needs the {package} package, which comes with the `{extra}` extra: "
            f"pip install 'tfidf-cy[{extra}]'"
        )


class ModelFileError(TfidfError, ValueError):
    """A model cannot be saved, or a file is not a model that this release can open."""


class StorageError(TfidfError, OSError):
    """A model file or a fit's temporary file could not be written."""


class NotFittedError(TfidfError, ValueError, AttributeError):
    """An estimator was used before it was fitted. scikit-learn's NotFittedError catches it."""

    def __reduce__(self) -> tuple[Any, ...]:
        return not_fitted, self.args


def not_fitted(message: str) -> NotFittedError:
    """An error that scikit-learn's own NotFittedError catches too, wherever that is loaded."""
    theirs = getattr(sys.modules.get("sklearn.exceptions"), "NotFittedError", None)
    return NotFittedError(message) if theirs is None else _also_deriving_from(theirs)(message)


@cache
def _also_deriving_from(theirs: type) -> type[NotFittedError]:
    return type("NotFittedError", (NotFittedError, theirs), {"__module__": __name__})
