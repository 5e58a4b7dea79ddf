"""Keeps a fit's streams of ids in a temporary file, if its documents come as a stream too."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import BinaryIO

from tfidf_cy._core.fit.id_streams import Stream
from tfidf_cy.errors import StorageError


class StreamStore:
    """The file has no name, so it is gone when closed or when the process ends, however it ends."""

    def __init__(self, may_spill: bool) -> None:
        self._may_spill = may_spill
        self._file: BinaryIO | None = None
        self._offsets: dict[Stream, int] = {}

    def put_away(self, stream: Stream) -> None:
        """Move a finished stream to the file, if there may be one."""
        if not self._may_spill:
            return
        import tempfile

        try:
            if self._file is None:
                self._file = tempfile.TemporaryFile(prefix="tfidf_cy-")  # noqa: SIM115
            offset = self._file.seek(0, os.SEEK_END)
            stream.write_to(self._file)
            self._file.flush()
        except OSError as error:
            raise StorageError(
                error.errno,
                f"{error.strerror}: a fit on a stream keeps word ids in a temporary file in "
                f"{tempfile.tempdir}. Free some space there, or set TMPDIR to another folder.",
            ) from error
        self._offsets[stream] = offset
        stream.release()

    @contextmanager
    def loaded(self, *streams: Stream) -> Iterator[None]:
        """Within the block, the streams are in memory."""
        spilled = [stream for stream in streams if stream in self._offsets]
        for stream in spilled:
            assert self._file is not None
            self._file.seek(self._offsets[stream])
            if not stream.read_from(self._file):
                raise StorageError("A fit's temporary file was cut short.")
        yield
        for stream in spilled:
            stream.release()

    def close(self) -> None:
        if self._file is not None:
            with suppress(OSError):  # a failed write fails again here, and the file still closes
                self._file.close()
