"""The errors that only the command raises."""

from tfidf_cy.errors import TfidfError


class UsageError(TfidfError):
    """The arguments are malformed or do not go together."""


class InputError(TfidfError):
    """INPUT cannot be read as documents without guessing."""
