"""The installed plugins, used by name as any user would."""

import pytest

from tfidf_cy import CountVectorizer, TfidfError, TfidfVectorizer, load
from tfidf_cy.testing import check_stop_words, check_tokenizer, check_word_filter

LINES = [
    "2024-05-06T07:08:09Z ERROR [db.pool] timeout peer=10.0.0.1:80 took=35ms",
    'ts=07:08:09 level=info msg="served /a/b.html" request=0x1f3a bytes=512',
]


def tokens(text, **settings):
    return CountVectorizer(**settings).build_analyzer()(text)


def test_the_plugins_keep_the_contract():
    check_tokenizer("logfmt", LINES)
    check_tokenizer("log_fields", LINES)
    check_tokenizer("log_fields", LINES, separators=":")
    check_word_filter("log_values", LINES[0].split())
    check_stop_words("log_noise", tokenizer="log_fields")


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("", []),
        ("a", ["a"]),
        ("a b c", ["a", "b", "c"]),
        ("[a]=(b) ", ["a", "b"]),
        ("GET /größe.html\t10.0.0.1:80", ["get", "/größe.html", "10.0.0.1:80"]),
    ],
)
def test_fields(line, expected):
    assert tokens(line, tokenizer="log_fields") == expected


def test_fields_takes_ascii_separators():
    assert tokens("a:b=c", tokenizer="log_fields", tokenizer_options={"separators": ":"}) == [
        "a",
        "b=c",
    ]
    with pytest.raises(TfidfError, match="must be ASCII"):
        tokens("a", tokenizer="log_fields", tokenizer_options={"separators": "→"})


def test_logfmt_ties_words_to_their_key():
    options = {"skip_keys": ["ts", "request", "bytes"]}
    found = tokens(LINES[1], tokenizer="logfmt", tokenizer_options=options)
    assert found == ["level=info", "msg=served", "msg=/a/b.html"]


def test_the_plugins_compose_and_the_model_saves(tmp_path):
    vec = TfidfVectorizer(
        tokenizer="log_fields", word_filters=["log_values"], stop_words="log_noise"
    )
    matrix = vec.fit_transform(LINES)
    assert [" ".join(vec.build_analyzer()(line)) for line in LINES] == [
        "<time> error db.pool timeout peer <address> took <duration>",
        "<time> served /a/b.html request <id> bytes <number>",
    ]
    vec.save(tmp_path / "logs.npz")
    assert (load(tmp_path / "logs.npz").transform(LINES) != matrix).nnz == 0
