"""What `import tfidf_cy` adds to `import scipy.sparse`, in a new interpreter."""

from .context import public


class Import:
    def setup(self) -> None:
        public("TfidfVectorizer")

    def timeraw_import(self) -> tuple[str, str]:
        return "import tfidf_cy", "import scipy.sparse"
