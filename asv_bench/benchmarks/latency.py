"""One document a call, as a service makes them."""

from itertools import cycle

from .context import FOLDER, TEXT, supported_workload
from .workloads import N_SINGLE_DOCUMENTS, large_model


class OneDocument:
    params = (["commits-5k", "500k-terms", "hashing", "software", "defects"], TEXT)
    param_names = ("model", "text")
    number = N_SINGLE_DOCUMENTS  # so that every sample reads the same documents

    def setup(self, name: str, text: str) -> None:
        is_large = name == "500k-terms"
        workload = supported_workload("commits-5k" if is_large else name)
        texts = workload.documents(FOLDER)
        self.model = large_model(texts) if is_large else workload.build().fit(texts)
        self.batches = cycle([[text] for text in texts[:N_SINGLE_DOCUMENTS]])
        self.model.transform(texts[:N_SINGLE_DOCUMENTS])

    def time_transform(self, *_: str) -> None:
        self.model.transform(next(self.batches))
