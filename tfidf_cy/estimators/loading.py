"""Opens a saved model."""

from typing import TYPE_CHECKING, Any, overload

from tfidf_cy._engine.model.packing import Packed
from tfidf_cy.errors import MissingExtraError, ModelFileError, PluginError
from tfidf_cy.estimators._base.estimator import Estimator, File, unpack
from tfidf_cy.estimators._base.old_formats import header_from_format_1

if TYPE_CHECKING:
    from tfidf_cy.estimators._base.any_model import AnyModel


@overload
def load(path: File) -> AnyModel: ...
@overload
def load[E: Estimator[Any]](path: File, kind: type[E]) -> E: ...
def load(path: File, kind: type[Estimator[Any]] = Estimator) -> Any:
    """The estimator that `save` wrote. No code from the file is run.

    Parameters
    ----------
    path : str, path or binary file object
        A file object is read from its current position to its end, and left open.
    kind : class, optional
        The class that the file must hold. Without it, type checkers let the result be used as
        any of the estimators.

    Examples
    --------
    >>> import io
    >>> from tfidf_cy import TfidfVectorizer
    >>> file = io.BytesIO()
    >>> TfidfVectorizer().fit(["fix bug"]).save(file)
    >>> load(io.BytesIO(file.getvalue()), TfidfVectorizer).get_feature_names()
    ['bug', 'fix']
    """
    from tfidf_cy._engine.model import archive  # zipfile is slow to import

    header, arrays = archive.read_archive(path)
    try:
        if header["format_version"] == 1:
            header = header_from_format_1(header)
        estimator = unpack(Packed(header, arrays))
    except PluginError, MissingExtraError:
        raise
    except ModelFileError as error:
        raise ModelFileError(f"{archive.name_of(path)}: {error}") from None
    except (ArithmeticError, AttributeError, LookupError, TypeError, ValueError) as error:
        raise archive.damaged(path, error) from None
    if not isinstance(estimator, kind):
        found = type(estimator).__name__
        raise ModelFileError(f"{archive.name_of(path)} holds a {found}, not a {kind.__name__}.")
    return estimator
