import datetime
import gzip
import io
import json
import os
import sys
import uuid
from pathlib import Path

import pytest

from tfidf_cy.cli.readers import parquet, streams

pa = pytest.importorskip("pyarrow")
pytest.importorskip("msgspec")
pq = pytest.importorskip("pyarrow.parquet")

DOCUMENTS = ["Fix the café", "2024-01-02", "NA\u2028null"]
CLEAN = "".join(json.dumps({"id": 1, "text": d}, ensure_ascii=False) + "\n" for d in DOCUMENTS)


@pytest.fixture(autouse=True, params=["whole", "in pieces"])
def _chunk_size(request, monkeypatch):
    if request.param == "in pieces":
        monkeypatch.setattr(streams, "BLOCK_BYTES", 8)
        monkeypatch.setattr(parquet, "BATCH_ROWS", 2)


def as_parquet(**columns):
    file = io.BytesIO()
    pq.write_table(pa.table(columns), file, row_group_size=3)
    return file.getvalue()


AS_PEOPLE_SAVE_IT = {
    "clean": CLEAN,
    "bom": "\ufeff" + CLEAN,
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.rstrip(),
    "blank lines": "\n" + CLEAN.replace("\n", "\n \n") + "\n" * 20,
    "key case": CLEAN.replace('"text"', '"Text"'),
    "escapes": CLEAN.replace("é", r"\u00e9"),
    "nan elsewhere": CLEAN.replace(": 1,", ": NaN,"),
    "types change elsewhere": CLEAN.replace(": 1,", ": [{}],", 1),
    "indented objects": "".join(json.dumps({"text": d}, indent=2) for d in DOCUMENTS),
    "nan in an array": json.dumps([{"text": d, "n": float("nan")} for d in DOCUMENTS]),
    "array": json.dumps([json.loads(line) for line in CLEAN.split("\n")[:-1]]),
    "indented array": "\n" + json.dumps([{"text": d} for d in DOCUMENTS], indent=2),
}


@pytest.mark.parametrize("kind", AS_PEOPLE_SAVE_IT)
def test_json_lines_as_people_save_them_give_the_clean_matrix(cli, kind):
    cli.assert_reads(DOCUMENTS, cli.file("a.jsonl", AS_PEOPLE_SAVE_IT[kind]))


def test_json_lines_on_standard_input(cli):
    cli.assert_reads(DOCUMENTS, "-", "--format", "jsonl", stdin=CLEAN)
    assert "no documents" in cli.error("fit", "-", "--format", "jsonl", stdin="\n" * 20)


def test_json_values_stay_as_typed_and_missing_ones_are_empty(cli):
    values = ['"007"', "1.50", "true", "null", "NaN", '""', r'"cut \ud83d"']
    cli.file("a.jsonl", "".join(f'{{"text": {value}}}\n' for value in values) + "{}\n")
    cli.assert_reads(["007", "1.50", "true", "", "", "", "cut ?", ""], "a.jsonl")


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (b'{"text": "cut', "line 4 is not one whole JSON object"),
        (b'[{"text": "aa"}]', "line 4"),
        (b"null", "line 4"),
        (b'{"text": ["aa"]}', "in record 4, 'text' holds a list"),
        (b'{"text": "caf\xe9"}', "line 4 has bytes that are not utf-8"),
    ],
)
def test_a_bad_json_line_is_named(cli, line, cause):
    assert cause in cli.error("fit", cli.file("a.jsonl", CLEAN.encode() + line + b"\n"))


def test_a_key_may_hold_any_character(cli):
    key = 'é "NaN"\n'
    cli.file("a.jsonl", json.dumps({key: "NaN \\ud83d", "n": float("nan")}))
    cli.assert_reads(["NaN \\ud83d"], "a.jsonl", "--column", key)


def test_json_lines_in_another_encoding(cli):
    cli.assert_reads(DOCUMENTS, cli.file("a.jsonl", CLEAN.encode("utf-16")), "--encoding", "utf-16")
    cli.file("b.jsonl", b'{"text": "caf\xe9"}')
    cli.assert_reads(["caf\ufffd"], "b.jsonl", "--decode-error", "replace")


@pytest.mark.parametrize(
    "column",
    [
        pa.array(["aa", None, "", "é", "NA"], kind)
        for kind in (pa.string(), pa.large_string(), pa.binary())
    ]
    + [pa.array(["aa", None, "", "é", "NA"]).dictionary_encode()],
    ids=lambda column: str(column.type),
)
def test_parquet_text_of_any_layout(cli, column):
    cli.file("a.parquet", as_parquet(id=range(5), Text=column))
    cli.assert_reads(["aa", "", "", "é", "NA"], "a.parquet")


def test_parquet_numbers_and_dates_become_text(cli):
    cli.file("a.parquet", as_parquet(n=[17, None], day=[datetime.date(2024, 1, 2), None]))
    cli.assert_reads(["17", ""], "a.parquet", "--column", "n")
    cli.assert_reads(["2024-01-02", ""], "a.parquet", "--column", "day")


def test_parquet_gzipped_or_on_standard_input(cli):
    content = as_parquet(text=DOCUMENTS)
    cli.assert_reads(DOCUMENTS, cli.file("a.parquet.gz", gzip.compress(content)))
    cli.assert_reads(DOCUMENTS, "-", "--format", "parquet", stdin=content)


@pytest.mark.skipif(os.name == "nt", reason="Windows forbids such names")
def test_names_of_files_and_columns_are_only_names(cli):
    column = 'a.b"; select *'
    cli.file("a1.parquet", as_parquet(text=["decoy"]))
    for name in "a[1].parquet", "a*.parquet", "unknown://folder/a.parquet", "~/it's.parquet":
        cli.file(name, as_parquet(**{"id": range(3), column: DOCUMENTS}))
        cli.assert_reads(DOCUMENTS, name, "--column", column)


def test_parquet_that_cannot_be_read(cli):
    content = as_parquet(words=[["aa"]], data=[b"caf\xe9"], text=["aa"])
    cli.file("a.parquet", content)
    assert "holds list" in cli.error("fit", "a.parquet", "--column", "words")
    assert "--encoding" in cli.error("fit", "a.parquet", "--column", "data")
    cli.assert_reads(["café"], "a.parquet", "--column", "data", "--encoding", "latin-1")
    assert "cannot apply" in cli.error("fit", "a.parquet", "--encoding", "latin-1")
    assert "damaged" in cli.error("fit", cli.file("b.parquet", content[:-20]))
    assert "no documents" in cli.error("fit", cli.file("c.parquet", as_parquet(text=[])))


def test_a_parquet_string_that_is_not_utf8(cli):
    cli.file("a.parquet", as_parquet(text=pa.array([b"caf\xe9"]).view(pa.string())))
    assert "utf" in cli.error("fit", "a.parquet").lower()
    cli.assert_reads(["caf"], "a.parquet", "--decode-error", "ignore")


def test_labels_of_any_type(cli):
    texts, labels = ["fix leak", "add flag", "fix crash", "add option"], [1, 2, 1, 2]
    records = (json.dumps({"body": t, "kind": n}) for t, n in zip(texts, labels, strict=True))
    cli.file("a.jsonl", "\n".join(records))
    cli.file("a.parquet", as_parquet(body=texts, kind=labels))
    for name in "a.jsonl", "a.parquet":
        top = cli.json("terms", name, "--by", "kind", "-k", 1)["labels"]
        assert {label: terms[0]["term"] for label, terms in top.items()} == {"1": "fix", "2": "add"}


def test_ctrl_c_while_arrow_waits_for_a_chunk_is_quiet(cli, monkeypatch):
    def interrupted(column, name, reading):
        if column[0].as_py() == "stop":
            raise KeyboardInterrupt
        return column

    monkeypatch.setattr(parquet, "_cells", interrupted)
    monkeypatch.setattr(parquet, "BATCH_ROWS", 1)
    assert cli("fit", cli.file("a.parquet", as_parquet(text=["go", "stop"]))) == (130, "", "")


def test_a_page_whose_checksum_fails_is_refused(cli):
    table = pa.table({"text": ["fix leak", "add flag"]})
    pq.write_table(table, "a.parquet", compression="none", write_page_checksum=True)
    cli.assert_reads(["fix leak", "add flag"], "a.parquet")
    cli.file("a.parquet", Path("a.parquet").read_bytes().replace(b"fix leak", b"fix peak", 1))
    assert "checksum" in cli.error("fit", "a.parquet")


def test_uuids_are_labels(cli):
    keys = [uuid.UUID(int=1), uuid.UUID(int=2**127)]
    column = pa.array([key.bytes for key in keys], pa.uuid())
    cli.file("a.parquet", as_parquet(text=["fix leak", "add flag"], key=column))
    assert list(cli.json("terms", "a.parquet", "--by", "key")["labels"]) == list(map(str, keys))


def test_several_columns_are_joined(cli):
    columns = {"title": ["Fix", None], "n": [1, 2], "body": ["a leak", "none"]}
    cli.file("a.parquet", as_parquet(**columns))
    cli.file("a.json", json.dumps(pa.table(columns).to_pylist()))
    cli.file("a.csv", "title,n,body\nFix,1,a leak\n,2,none\n")
    for name in "a.parquet", "a.json", "a.csv":
        cli.assert_reads(["Fix\na leak", "\nnone"], name, "--column", "title", "--column", "body")
        cli.assert_reads(["a leak\n1", "none\n2"], name, "--column", "body", "--column", "n")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ('[{"text": "aa"},\n {"text": ]', "line 2"),
        ('["aa", "bb"]', "item 1 of the array is not an object"),
        (b'[{"text": "aa"},\n{"text": "caf\xe9"}]', "line 2 has bytes"),
        ("[]", "no documents"),
        ('{"text": "aa\nbb"}', "line 1"),
    ],
)
def test_a_bad_json_file_is_refused(cli, content, cause):
    assert cause in cli.error("fit", cli.file("a.json", content))


@pytest.mark.parametrize("name", ["a.jsonl", "a.parquet", "a.xlsx"])
def test_without_its_reader_the_extra_is_named(cli, monkeypatch, name):
    for module in "pyarrow", "msgspec", "python_calamine":
        monkeypatch.setitem(sys.modules, module, None)
    assert "`cli` extra" in cli.error("fit", cli.file(name, CLEAN))
