"""Tests of the `tfidf-cy` command."""
