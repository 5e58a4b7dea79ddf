"""Reads and checks what a classifier is to learn: the documents' labels, and their weights."""

from collections.abc import Iterable, Mapping, Set, Sized
from dataclasses import dataclass
from itertools import chain
from numbers import Integral, Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tfidf_cy.errors import LabelError, LimitError

Label = str | int | bool

MAX_LABELS = 10_000

_SEVERAL = (list, tuple, set, frozenset, np.ndarray)
_DTYPES: dict[type, type] = {str: object, int: np.int64, bool: np.bool_}


@dataclass(frozen=True)
class Labels:
    """Document `rows[i]` has the label `classes[codes[i]]`. Rows rise, and classes are sorted."""

    classes: NDArray[Any]
    rows: NDArray[np.intp]
    codes: NDArray[np.intp]
    n_documents: int
    is_multi_label: bool

    @property
    def is_binary(self) -> bool:
        """One score then decides between the two labels."""
        return len(self.classes) == 2 and not self.is_multi_label

    def require_length(self, n_documents: int) -> None:
        if n_documents != self.n_documents:
            raise LabelError(
                f"There are {n_documents:,} documents and labels for {self.n_documents:,}. "
                "Give one label, or one list of labels, for each document."
            )

    def require_two_classes(self, weights: NDArray[np.float64]) -> None:
        sizes = np.bincount(self.codes, weights[self.rows], len(self.classes))
        if len(present := self.classes[sizes > 0].tolist()) < 2:
            found = f"only one class, {present[0]!r:.60}" if present else "none"
            weighed = "" if weights.all() else " with a sample_weight above 0"
            raise LabelError(
                "A classifier needs at least two different labels to tell apart, and the "
                f"documents{weighed} have {found}."
            )

    def require_like(self, classes: NDArray[Any], is_multi_label: bool) -> None:
        """Labels of another kind than a model's would just count as mistakes."""
        if self.n_documents and self.is_multi_label != is_multi_label:
            form = "a list of labels" if is_multi_label else "one label"
            raise LabelError(f"The classifier learned {form} for each document, so give the same.")
        ours, theirs = self.classes[:1].tolist(), classes[:1].tolist()
        if ours and isinstance(ours[0], str) != isinstance(theirs[0], str):
            raise LabelError(
                f"The labels are of mixed types: the classifier learned ones like "
                f"{theirs[0]!r:.60}, and these are like {ours[0]!r:.60}."
            )

    def of_each_document(self) -> list[Any]:
        """A label, or a set of them."""
        labels = self.classes[self.codes].tolist()
        if not self.is_multi_label:
            return list(labels)
        sets: list[set[Label]] = [set() for _ in range(self.n_documents)]
        for row, label in zip(self.rows.tolist(), labels, strict=True):
            sets[row].add(label)
        return sets


def read_labels(source: Any) -> Labels:
    items = _as_list(source)
    kinds = set(map(type, items))
    is_multi_label = any(issubclass(kind, _SEVERAL) for kind in kinds)
    rows = np.arange(len(items))
    flat = items
    if is_multi_label:
        _check_collections(items)
        flat = list(chain.from_iterable(items))
        kinds, rows = set(map(type, flat)), rows.repeat(list(map(len, items)))
    if kinds not in ({str}, {int}, {bool}):
        flat = _of_one_type(flat, rows.tolist())
    classes = sorted(set(flat))
    if len(classes) > MAX_LABELS:
        raise LimitError(
            f"There are {len(classes):,} distinct labels, and the limit is {MAX_LABELS:,}. "
            "Are they ids, or the documents themselves?"
        )
    code_of = dict(zip(classes, range(len(classes)), strict=True))
    codes = np.fromiter(map(code_of.__getitem__, flat), np.intp, len(flat))
    if is_multi_label:  # a label that a document repeats counts once
        rows, codes = np.divmod(np.unique(rows * MAX_LABELS + codes), MAX_LABELS)
    return Labels(class_array(classes), rows, codes, len(items), is_multi_label)


def class_array(classes: list[Any]) -> NDArray[Any]:
    """Strings stay objects, since numpy's own would all take the room of the longest."""
    try:
        return np.array(classes, _DTYPES[type(classes[0])] if classes else object)
    except OverflowError:
        return np.array(classes, object)


def read_sample_weights(source: Any, n_documents: int) -> NDArray[np.float64]:
    if source is None:
        return np.ones(n_documents)
    try:
        weights = np.asarray(source, np.float64)
    except (TypeError, ValueError) as error:
        raise LabelError(f"sample_weight must hold numbers: {error}") from None
    if weights.shape not in ((), (n_documents,)):
        raise LabelError(
            f"sample_weight must have one number for each of the {n_documents:,} documents; "
            f"its shape is {weights.shape}."
        )
    weights = np.broadcast_to(weights, n_documents)
    if len(bad := np.flatnonzero(~(np.isfinite(weights) & (weights >= 0)))):
        raise LabelError(
            f"sample_weight must be finite and not negative; document {bad[0]} has "
            f"{weights[bad[0]]}."
        )
    if n_documents and not weights.any():
        raise LabelError("Every sample_weight is zero.")
    return weights


def _as_list(source: Any) -> list[Any]:
    if type(source) is list:
        return source
    if isinstance(source, str | bytes | Mapping | Set) or not isinstance(source, Iterable | Sized):
        raise LabelError(
            "The labels must be a sequence with an item for each document, in their order; "
            f"got {type(source).__name__}."
        )
    shape: tuple[int, ...] = getattr(source, "shape", ())
    if len(shape) == 2:  # an array or a table, whose own iterator may give columns
        if hasattr(source, "nnz"):
            raise _indicator_matrix()
        source = source if isinstance(source, np.ndarray) else np.asarray(source)
        source = source[:, 0] if shape[1] == 1 else source
    for method in ("to_pylist", "to_list", "tolist"):  # these give Python's own types
        if hasattr(source, method):
            return list(getattr(source, method)())
    return list(source)


def _check_collections(items: list[Any]) -> None:
    for row, item in enumerate(items):
        if not isinstance(item, _SEVERAL):
            _plain(item, row)
            raise LabelError(
                f"Some documents have a list of labels, but document {row} has {item!r:.60}. "
                "Give every document a list, or none."
            )
    width = len(items[0])
    if width > 1 and all(
        len(item) == width and all(_is_flag(value) for value in item) for item in items
    ):
        raise _indicator_matrix()


def _is_flag(value: object) -> bool:
    return isinstance(value, Real | np.bool_) and value in (0, 1)


def _indicator_matrix() -> LabelError:
    return LabelError(
        "The labels look like a matrix of zeros and ones. Give each document a list of the labels "
        "that it has, as MultiLabelBinarizer.inverse_transform does."
    )


def _of_one_type(values: list[Any], rows: list[int]) -> list[Label]:
    labels = list(map(_plain, values, rows, strict=True))
    for label, row in zip(labels, rows, strict=True):
        if type(label) is not type(labels[0]):
            raise LabelError(
                f"The labels are of mixed types: document {rows[0]} has {labels[0]!r:.60} and "
                f"document {row} has {label!r:.60}. Make them all strings, integers or booleans."
            )
    return labels


def _plain(value: Any, row: int) -> Label:
    """The built-in equal of a label, which may be a numpy scalar or the member of an enum."""
    if isinstance(value, str):
        return str.__str__(value)
    if isinstance(value, bool | np.bool_):
        return bool(value)
    # pandas turns a column of integers into floats as soon as it has held a missing value.
    if isinstance(value, Integral) or (isinstance(value, Real) and float(value).is_integer()):
        return int(value)  # type: ignore[call-overload, no-any-return]
    is_nan = isinstance(value, Real) and value != value
    if value is None or is_nan or type(value).__name__ in ("NAType", "MaskedConstant"):
        raise LabelError(
            f"The label of document {row} is missing ({value}). Leave out the documents that have "
            "no label, or give them one."
        )
    raise LabelError(
        f"Labels must be strings, integers or booleans; document {row} has {value!r:.60}."
    )
