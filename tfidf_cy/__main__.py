"""`python -m tfidf_cy` is the `tfidf-cy` command."""

import sys

from tfidf_cy.cli import main

if __name__ == "__main__":
    sys.exit(main())
