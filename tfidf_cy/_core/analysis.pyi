from typing import Any

from tfidf_cy._core.documents import Intake
from tfidf_cy._core.fold import Folder
from tfidf_cy._core.join import Joiner
from tfidf_cy._core.rewrite import WordRules
from tfidf_cy._core.scan import Scanner

class Analysis:
    intake: Intake
    def __init__(
        self,
        intake: Intake,
        folder: Folder,
        scanner: Scanner,
        token_folder: Folder | None,
        rules: list[WordRules],
        joiner: Joiner | None,
    ) -> None: ...
    def __call__(self, document: Any) -> list[str]: ...
