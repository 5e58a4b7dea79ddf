"""Tables that come inside something: a compressed file, a folder of parts or a workbook."""

import bz2
import datetime
import gzip
import io
import json
import lzma
import sys
import zipfile

import pytest

pa = pytest.importorskip("pyarrow")
pq = pytest.importorskip("pyarrow.parquet")
openpyxl = pytest.importorskip("openpyxl")
pytest.importorskip("python_calamine")

DOCUMENTS = ["Fix the café", "Add a flag"]
TABLE = "id,text\n1,Fix the café\n2,Add a flag\n".encode()


def zipped(members):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return file.getvalue()


COMPRESSORS = {
    "a.csv.gz": gzip.compress,
    "a.CSV.BZ2": bz2.compress,
    "a.csv.xz": lzma.compress,
    "a.csv.zst": lambda content: pa.compress(content, "zstd", asbytes=True),
    "a.zip": lambda content: zipped({"in/": "", "in/b.csv": content, "__MACOSX/in/._b.csv": "?"}),
}


@pytest.mark.parametrize("name", COMPRESSORS)
def test_a_compressed_table(cli, name):
    content = COMPRESSORS[name](TABLE)
    cli.assert_reads(DOCUMENTS, cli.file(name, content))
    assert "cut short" in cli.error("fit", cli.file(name, content[:-9]))
    assert "damaged" in cli.error("fit", cli.file(name, TABLE))


def test_a_python_without_zstandard_still_reads_the_others(cli, monkeypatch):
    monkeypatch.delitem(sys.modules, "compression.zstd", raising=False)
    monkeypatch.setitem(sys.modules, "_zstd", None)
    cli.assert_reads(DOCUMENTS, cli.file("a.csv.gz", gzip.compress(TABLE)))
    assert "built without .zst" in cli.error("fit", cli.file("a.csv.zst", TABLE))


def test_an_archive_of_several_files_is_refused(cli):
    cli.file("a.zip", zipped({"b.csv": TABLE, "c.csv": TABLE}))
    assert "'b.csv', 'c.csv'" in cli.error("fit", "a.zip")


def test_shards_are_read_in_order_of_name(cli):
    for name, texts in {"b": ["three"], "a": ["one", "two"], "ab": []}.items():
        lines = "".join(json.dumps({"body": text}) + "\n" for text in texts)
        cli.file(f"shards/{name}.jsonl.gz", gzip.compress(lines.encode()))
    cli.file("shards/README.md", "About the shards")
    cli.assert_reads(["one", "two", "three"], "shards")
    cli.file("shards/c.jsonl", '{"title": "four"}')
    assert "in c.jsonl, there is no column 'body'" in cli.error("fit", "shards")


def test_parquet_parts_with_a_column_in_their_folders_names(cli):
    table = pa.table({"text": ["fix leak", "add flag", "none"], "kind": ["a/b", "new", None]})
    pq.write_to_dataset(table, "parts", partition_cols=["kind"])
    late = pa.table({"text": pa.array(["add more"], pa.large_string())})
    pq.write_table(late, "parts/kind=new/z.parquet")
    cli.file("parts/_SUCCESS", "")
    cli.assert_reads(["none", "fix leak", "add flag", "add more"], "parts")
    outcome = cli("terms", "parts", "--by", "kind", "--json")
    assert list(json.loads(outcome.out)["labels"]) == ["a/b", "new"]
    assert "without a label are left out: 1" in outcome.err


def test_a_folder_of_tables_and_other_files_needs_a_flag(cli):
    cli.file("mixed/a.csv", TABLE)
    cli.file("mixed/b.txt", "notes")
    message = cli.error("fit", "mixed")
    assert "--include '*.csv*'" in message
    assert "--format folder" in message
    cli.assert_reads(DOCUMENTS, "mixed", "--include", "*.csv*")
    cli.assert_reads([TABLE.decode(), "notes"], "mixed", "--format", "folder")
    cli.file("mixed/c.txt", "mostly text")
    cli.assert_reads([TABLE.decode(), "notes", "mostly text"], "mixed")


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save("a.xlsx")
    return "a.xlsx"


def test_a_workbooks_cells_are_read_as_they_show(cli):
    cells = ["007", 7, 1.5, True, None, datetime.date(2024, 1, 2), "two\nlines"]
    workbook(issues=[["id", "Text"], *([1, cell] for cell in cells)], empty=[])
    cli.assert_reads(["007", "7", "1.5", "true", "", "2024-01-02", "two\nlines"], "a.xlsx")


def test_a_title_above_a_sheets_header(cli):
    workbook(issues=[[], [None, "May"], [], [None, "id", "text"], [], [None, 1, "aa", "a remark"]])
    cli.assert_reads(["aa"], "a.xlsx", warning="Line 4 is the header")
    cli.assert_reads(["aa"], "a.xlsx", "--header-line", 4)


def test_the_sheet_that_has_the_column_is_read(cli):
    workbook(cover=[["About"]], may=[["text"], ["aa"]])
    cli.assert_reads(["aa"], "a.xlsx")
    workbook(cover=[["About"]], may=[["text"], ["aa"]], june=[["text"], ["bb"]])
    assert "--sheet one of 'may', 'june'" in cli.error("fit", "a.xlsx")
    cli.assert_reads(["bb"], "a.xlsx", "--sheet", "June")
    assert "no sheet 'july'" in cli.error("fit", "a.xlsx", "--sheet", "july")


def test_workbooks_that_cannot_be_read(cli):
    assert "no documents" in cli.error("fit", workbook(empty=[]))
    assert "not a workbook" in cli.error("fit", cli.file("a.xlsx", TABLE))


def test_a_part_may_be_named_like_a_note(cli):
    for name in "billing", "license", "readme":
        cli.file(f"topics/{name}.csv", f"text\nabout {name}\n")
    cli.file("topics/LICENSE", "MIT")
    cli.assert_reads(["about billing", "about license", "about readme"], "topics")


def test_the_default_id_may_be_in_the_folders_names(cli):
    for id in 5, 7:
        cli.file(f"parts/id={id}/0.csv", "text\nthe same\n")
    assert [row["id"] for row in cli.json("dedupe", "parts")["rows"]] == ["5", "7"]
