from tfidf_cy._core.char_table import CharTable
from tfidf_cy._core.scan import Scanner

class CjkScanner(Scanner):
    def __init__(self, table: CharTable, words: Scanner) -> None: ...
