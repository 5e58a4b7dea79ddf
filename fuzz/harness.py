"""What the fuzz targets share."""

import sys

import atheris

# Pieces that the kernels have rules for, which random bytes would seldom spell.
PIECES = [
    *"\0\t\n\r\x1c\x85\xa0\u2028ÉéßİıΣς\u0301\u0323\u0345\u093f\u093cकि한\u1100\u1161\u11a8ﬁ㈱ﷺǅ’",
    *"中文かก\u0e34\ufe0f\u200d\ud800\udfff\U0001d400\U00020000\U0010ffff",
    *["C++", "c#", ".NET", "n't", "'s", "://", "v1.2", "0x1F", "#12", "abcdef1", "URLs", "IPv6"],
    *["\nSigned-off-by: ", "\nCc: a@b", "-by:", "getUser", "a" * 31, "a" * 63, " " * 63, "é" * 31],
]


def take_text(source):
    """The rest of the input: ASCII as it is, and each other byte as one of the pieces."""
    data = source.ConsumeBytes(source.remaining_bytes())
    return "".join(chr(byte) if byte < 0x80 else PIECES[byte % len(PIECES)] for byte in data)


def fuzz(check):
    """`check` takes a FuzzedDataProvider, and raises on a finding."""
    atheris.Setup(sys.argv, lambda data: check(atheris.FuzzedDataProvider(data)))
    atheris.Fuzz()
