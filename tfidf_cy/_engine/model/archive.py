"""The container of a model file: an uncompressed .npz of flat arrays and a JSON header.

The zip format keeps a CRC of each member. The header lists those CRCs and carries its own, so a
file that was edited and zipped again is noticed too. That guards against accidents only.

Each array's data starts at a multiple of 64 bytes, so that it can be used where it lies. If the
header has `maps_arrays`, a file on disk is mapped into memory, which processes then share.
"""

import io
import json
import os
import struct
import tokenize
import zipfile
import zlib
from contextlib import nullcontext
from functools import partial
from typing import IO, Any, BinaryIO, cast

import numpy as np
from numpy.typing import NDArray

from tfidf_cy._core.support.parallel import call_all
from tfidf_cy._engine.model.packing import Packed
from tfidf_cy._support import open_files
from tfidf_cy._support.files import replacing
from tfidf_cy._support.migration import FORMAT_VERSION
from tfidf_cy._support.version import __version__
from tfidf_cy.errors import ModelFileError, ParameterError

File = str | os.PathLike[str] | IO[bytes]

FORMAT = "tfidf_cy"
MAX_MEMBERS = 10_000
ALIGNMENT = 64  # numpy pads an array's own header to a multiple of this too

# What precedes a member in a zip file. It ends with the lengths of the name and the extra fields.
_LOCAL_HEADER = struct.Struct("<26xHH")
_ZIP64_FIELD_SIZE = 20
_PADDING_FIELD = struct.Struct("<HH")  # an extra field's id and size
_PADDING_ID = 0xD935  # registered for alignment
_LONGEST_NPY_HEADER = 256
_WORTH_THREADS = 1 << 20  # bytes to check
_BYTES_PER_WRITE = 1 << 20  # which are still in the cache after their checksum

# What zipfile, json and numpy raise on bytes that are not what they claim to be.
_MALFORMED = (
    zipfile.BadZipFile, struct.error, tokenize.TokenError, ArithmeticError, EOFError, LookupError,
    OSError, RuntimeError, SyntaxError, TypeError, ValueError,
)  # fmt: skip


def write_archive(file: File, packed: Packed) -> None:
    if isinstance(file, str | os.PathLike):
        with replacing(file) as stream:
            return _write(stream, packed)
    with _binary(file, "write") as target, io.BytesIO() as whole:
        _write(whole, packed)  # zipfile seeks back, which an upload or a gzip stream cannot
        target.write(whole.getvalue())


def _write(stream: IO[bytes], packed: Packed) -> None:
    with zipfile.ZipFile(stream, "w") as archive:
        header = packed.header | {
            "format": FORMAT,
            "format_version": FORMAT_VERSION,
            "library_version": __version__,
            "arrays": {name: _write_array(archive, name, a) for name, a in packed.arrays.items()},
        }
        header["checksum"] = zlib.crc32(_to_json(header))
        _write_array(archive, "header", np.frombuffer(_to_json(header), np.uint8))


def read_archive(file: File) -> Packed:
    """The arrays are read-only, and their checksums have been checked."""
    is_path = isinstance(file, str | os.PathLike)
    with open(file, "rb") if is_path else _binary(file, "read") as stream:  # type: ignore[arg-type]
        source = stream if is_path else io.BytesIO(stream.read())  # which need not be seekable
        try:
            return _read(source, may_map=is_path)
        except ModelFileError as error:
            raise ModelFileError(f"{name_of(file)} {error}") from None
        except _MALFORMED as error:
            raise damaged(file, error) from None


def name_of(file: File) -> str:
    if isinstance(file, str | os.PathLike):
        return os.fspath(file)
    name = getattr(file, "name", None)
    return name if isinstance(name, str) else "The file"


def damaged(file: File, cause: Exception) -> ModelFileError:
    return ModelFileError(f"{name_of(file)} is damaged, or is no tfidf_cy model: {cause!s:.200}")


def _binary(file: Any, method: str) -> nullcontext[IO[bytes]]:
    if isinstance(file, io.TextIOBase) or not hasattr(file, method):
        raise ParameterError(
            f"A model needs a path, or a file opened in binary mode; got {file!r:.100}."
        )
    return nullcontext(file)


def _to_json(header: dict[str, Any]) -> bytes:
    return json.dumps(header, sort_keys=True, allow_nan=False).encode()


def _write_array(archive: zipfile.ZipFile, name: str, array: NDArray[Any]) -> int:
    member = zipfile.ZipInfo(f"{name}.npy")  # dated 1980, so that equal models give equal files
    member.create_system = 3  # Unix, on every platform, for the same reason
    fixed_size = _LOCAL_HEADER.size + _PADDING_FIELD.size + _ZIP64_FIELD_SIZE
    n_zeros = -(archive.start_dir + fixed_size + len(member.filename)) % ALIGNMENT
    member.extra = _PADDING_FIELD.pack(_PADDING_ID, n_zeros) + bytes(n_zeros)
    with archive.open(member, "w", force_zip64=True) as stream:
        # numpy's `write_array` would copy each piece before writing it.
        header = np.lib.format.header_data_from_array_1_0(array)
        np.lib.format.write_array_header_1_0(stream, header)
        data = array.ravel("F" if header["fortran_order"] else "C").view(np.uint8)
        for start in range(0, len(data), _BYTES_PER_WRITE):
            stream.write(data[start : start + _BYTES_PER_WRITE].data)
    return member.CRC


def _read(file: IO[bytes], may_map: bool) -> Packed:
    archive = zipfile.ZipFile(file)
    listed, size = archive.infolist(), file.seek(0, io.SEEK_END)
    members = {member.filename.removesuffix(".npy"): member for member in listed}
    if members.pop("header", None) is None:
        raise ValueError("it has no header")
    if any(m.compress_type != zipfile.ZIP_STORED or m.file_size != m.compress_size for m in listed):
        raise ValueError("it is compressed")
    if len(listed) > MAX_MEMBERS or sum(member.file_size for member in listed) > size:
        raise ValueError("it claims to hold more than it does")
    if min(member.header_offset for member in listed):  # zipfile would give the last of several
        raise ValueError("it holds more than one model, or other data before its model")
    header = _checked_header(memoryview(archive.read("header.npy")))
    if header["arrays"] != {name: member.CRC for name, member in members.items()}:
        raise ValueError("it has been altered since it was saved")

    if may_map and header.get("maps_arrays"):
        whole = memoryview(open_files.contents(cast("BinaryIO", file)))
    else:
        whole = np.empty(size, np.uint8).data  # numpy asks for huge pages, which fill faster
        file.seek(0)
        file.readinto(whole)  # type: ignore[attr-defined]
    contents = {name: _contents(whole.toreadonly(), member) for name, member in members.items()}
    sums = [partial(zlib.crc32, data) for data in contents.values()]
    if sums and call_all(sums, None if size > _WORTH_THREADS else 1) != [
        member.CRC for member in members.values()
    ]:
        raise ValueError("an array does not match its checksum")
    return Packed(header, {name: _as_array(name, data) for name, data in contents.items()})


def _checked_header(member: memoryview) -> dict[str, Any]:
    header = json.loads(_as_array("header", member).tobytes())
    if not isinstance(header, dict) or header.get("format") != FORMAT:
        raise ValueError("its header is of another format")
    if (version := header.get("format_version")) not in range(1, FORMAT_VERSION + 1):
        raise ModelFileError(
            f"has format version {version!r:.20}, and this release reads up to {FORMAT_VERSION}. "
            f"It was saved by tfidf-cy {header.get('library_version')!r:.20}; upgrade to that."
        )
    if header.pop("checksum") != zlib.crc32(_to_json(header)):
        raise ValueError("it has been altered since it was saved")
    return header


def _contents(whole: memoryview, member: zipfile.ZipInfo) -> memoryview:
    lengths = _LOCAL_HEADER.unpack_from(whole, member.header_offset)
    start = member.header_offset + _LOCAL_HEADER.size + sum(lengths)
    return whole[start : start + member.file_size]


def _as_array(name: str, member: memoryview) -> NDArray[Any]:
    """Unlike `numpy.load`, this allocates nothing on the word of the array's own header."""
    start = io.BytesIO(member[:_LONGEST_NPY_HEADER])
    np.lib.format.read_magic(start)
    shape, _, dtype = np.lib.format.read_array_header_1_0(start)
    if len(shape) != 1 or dtype.kind not in "iuf" or not dtype.isnative:
        raise ValueError(f"{name!r} is not a flat array of a known type")
    array: NDArray[Any] = np.frombuffer(member, dtype, offset=start.tell())
    if array.shape != shape:
        raise ValueError(f"{name!r} has the wrong length")
    return array if array.flags.aligned else array.copy()
