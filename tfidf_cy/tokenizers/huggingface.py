"""Any tokenizer of the Hugging Face `tokenizers` package, from version 0.20 on."""

import re
from collections.abc import Callable
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from tfidf_cy.errors import MissingExtraError, ParameterError

_SURROGATE = re.compile("[\ud800-\udfff]")


class HuggingFaceTokenizer:
    """Gives a model's tokens by name, without special tokens, padding or truncation.

    Give one of `model`, `file` and `definition`. A saved model holds the definition, so it needs
    neither the file nor the network to load.

    Parameters
    ----------
    model : str, optional
        A model's name on the Hugging Face Hub, such as "google-bert/bert-base-uncased".
    revision : str, default="main"
        That model's branch, tag or commit.
    file : str, optional
        The path of a tokenizer.json.
    definition : str, optional
        The contents of such a file, as `Tokenizer.to_str()` gives them.
    """

    def __init__(
        self,
        *,
        model: str | None = None,
        revision: str = "main",
        file: str | None = None,
        definition: str | None = None,
    ) -> None:
        if sum(given is not None for given in (model, file, definition)) != 1:
            raise ParameterError(
                "The huggingface tokenizer needs just one of 'model', 'file' and 'definition' in "
                'tokenizer_options, such as {"model": "google-bert/bert-base-uncased"}.'
            )
        if model is not None:
            definition = _tokenizer_class().from_pretrained(model, revision).to_str()
        elif file is not None:
            definition = Path(file).read_text("utf-8-sig")
        self.saved_options = {"definition": definition}
        self._encode, self.token_names = _compile(definition)

    def __call__(self, text: str) -> list[str]:
        """One text's tokens."""
        return [self.token_names[token_id] for token_id in self.tokenize_batch([text])[0]]

    def tokenize_batch(self, texts: list[str]) -> list[Any]:
        """The ids of each text's tokens, which are their places in `token_names`."""
        try:
            return self._encode(texts)
        except TypeError, UnicodeEncodeError:  # how the package refuses a lone surrogate
            return self._encode([_SURROGATE.sub("\ufffd", text) for text in texts])


def _tokenizer_class() -> Any:
    try:
        from tokenizers import Tokenizer
    except ImportError as error:
        feature = 'tokenizer="huggingface"'
        raise MissingExtraError.naming(feature, "tokenizers", "huggingface") from error
    return Tokenizer


@lru_cache(maxsize=1)  # it takes up to a second, and every fit makes its tokenizer anew
def _compile(definition: str) -> tuple[Callable[[list[str]], list[Any]], tuple[str, ...]]:
    """A function from texts to the ids of each, which threads can share, and the ids' names."""
    tokenizer = _tokenizer_class().from_str(definition)
    # With dropout, a BPE model splits a word differently each time, which suits training only.
    if getattr(tokenizer.model, "dropout", None):
        tokenizer.model.dropout = None
    if hasattr(tokenizer, "compile"):  # from version 1, whose ids need not become Python's
        tokenizer.padding = tokenizer.truncation = None
        tokenizer = tokenizer.compile()

        def encode(texts: list[str]) -> list[Any]:
            encodings = tokenizer.encode_batch(texts, add_special_tokens=False)
            return [np.from_dlpack(encoding.ids_dlpack) for encoding in encodings]

    else:
        tokenizer.no_padding()
        tokenizer.no_truncation()

        def encode(texts: list[str]) -> list[Any]:
            encodings = tokenizer.encode_batch_fast(texts, add_special_tokens=False)
            return [encoding.ids for encoding in encodings]

    names = {token_id: name for name, token_id in tokenizer.get_vocab().items()}
    return encode, tuple(names.get(i, "") for i in range(max(names, default=-1) + 1))
