import pyarrow as pa
import pytest

from tfidf_cy import TextIndex, load
from tfidf_cy.cli.readers.records import first_lines

NOTES = ["\nMemory leak in the pool\nSockets stay open", "Add a dark theme", "A leak of memory", ""]
ISSUES = "key,text\n" + "".join(f'K-{n},"{text}"\n' for n, text in enumerate(NOTES))
NAMES = ["Acme Trading Ltd", "Zürich Bank", "Blue Harbor", "ACME Trading Ltd.", "Zurich Bank"]


def columns(result, *names):
    return [tuple(row[name] for name in names) for row in result["rows"]]


@pytest.mark.parametrize("column", [list, pa.array, lambda texts: pa.array(["x", *texts])[1:]])
def test_a_first_line_is_the_first_that_is_not_blank_cut_short(column):
    lines = {
        "": "",
        " \n\t": "",
        "one \r\ntwo": "one",
        "one\rtwo": "one",
        "\n\u3000 é two\xa0\nthree": "é two",
        " " * 300 + "학" * 300: "학" * 200,
        "😀" * 199 + " b": "😀" * 199,
    }
    assert first_lines(column(list(lines))) == list(lines.values())


def test_an_index_answers_without_its_input(cli):
    summary = cli.json("index", cli.file("a.csv", ISSUES), "--id", "key", "--model", "m.npz")
    assert summary == {"records": 4, "column": "text", "model": "m.npz"}
    at_once = cli.json("search", "pool leak", "--fit", "a.csv", "--id", "key")
    cli.file("a.csv", "")
    result = cli.json("search", "pool leak", "--model", "m.npz")
    assert result == at_once
    assert columns(result, "id", "text") == [("K-0", "Memory leak in the pool"), ("K-2", NOTES[2])]
    scores = TextIndex().fit(NOTES).search("pool leak").scores
    assert [row["score"] for row in result["rows"]] == pytest.approx(scores, abs=1e-6)
    assert list(load("m.npz").ids_) == ["K-0", "K-1", "K-2", "K-3"]
    for limit in ("-k", 1), ("--min-score", scores.mean()):
        assert columns(cli.json("search", "pool leak", "--model", "m.npz", *limit), "id") == [
            ("K-0",)
        ]


def test_a_search_that_finds_nothing_says_so(cli):
    search = "search", "unheard", "--fit", cli.file("a.csv", ISSUES)
    assert cli(*search) == (0, "", "Nothing matches the query.\n")
    assert cli.json(*search) == {"rows": []}


def test_an_index_from_python_gives_its_rows_as_ids(cli):
    TextIndex().fit(NOTES).save("m.npz")
    assert columns(cli.json("search", "theme", "--model", "m.npz"), "id", "text") == [(1, None)]
    assert "theme" in cli("explain", "theme", "--model", "m.npz").out
    assert "without INPUT" in cli.error("search", "a", "--model", "m.npz", "--id", "k", status=2)


def test_dedupe_lists_each_group_from_its_first_record(cli):
    dedupe = "dedupe", cli.file("a.txt", "\n".join([*NAMES, "", "", ""]))
    result = cli.json(*dedupe)
    assert columns(result, "group", "id", "text") == [
        (group, id, NAMES[id - 1]) for group, id in [(1, 1), (1, 4), (2, 2), (2, 5)]
    ]
    assert [0.8 < row["score"] < 0.99 for row in result["rows"]] == [False, True, False, False]
    assert columns(cli.json(*dedupe, "--min-score", 1), "id") == [(2,), (5,)]
    assert columns(cli.json(*dedupe, "--vectorizer", "tfidf"), "id") == [(1,), (4,)]
    summary = cli.json(*dedupe, "--output", "o.csv")
    assert summary == {"records": 7, "groups": 2, "repeats": 2, "output": "o.csv"}
    assert "symmetric" in cli.error(*dedupe, "--vectorizer", "bm25")


def test_long_texts_are_compared_by_their_words(cli):
    outcome = cli("dedupe", cli.file("a.txt", f"{'listening ' * 20}\n{'listenings ' * 20}"))
    assert outcome == (0, "", outcome.err)
    assert "by words" in outcome.err


def test_match(cli):
    left = cli.file("a.csv", "id,typed\n7,blue harbour\n8,Unknown\n9,zurich bnk\n")
    right = cli.file(
        "b.csv", "no,name,city\n" + "".join(f"R{i},{n},x\n" for i, n in enumerate(NAMES))
    )
    match = "match", left, right, "--right-column", "name", "--right-id", "no"
    assert columns(cli.json(*match), "left_id", "right_id", "left_text", "right_text") == [
        ("7", "R2", "blue harbour", "Blue Harbor"),
        ("9", "R1", "zurich bnk", "Zürich Bank"),
    ]
    every = cli.json(*match, "--keep-unmatched", "-k", 2)
    assert columns(every, "left_id", "right_id") == [
        ("7", "R2"),
        ("8", None),
        ("9", "R1"),
        ("9", "R4"),
    ]
    assert "Matched 0 of 3 records" in cli(*match, "--min-score", 0.99).err


def test_a_reading_flag_applies_to_the_side_that_has_a_use_for_it(cli):
    lines, table = cli.file("a.txt", "dark theme"), cli.file("b.csv", ISSUES)
    result = cli.json("match", lines, table, "--id", "key")
    assert columns(result, "left_id", "right_id") == [(1, "K-1")]
    assert "--id cannot apply" in cli.error("match", lines, lines, "--id", "key", status=2)
    assert "cannot apply" in cli.error("match", table, lines, "--right-id", "key", status=2)
    assert "both" in cli.error("match", "-", "-", status=2)
    assert "is an input" in cli.error("match", lines, table, "--output", table, status=2)


def test_dedupe_warns_where_ids_do_not_tell_its_rows_apart(cli):
    outcome = cli("dedupe", cli.file("a.csv", "id,text\n7,red fox\n7,red fox\n"))
    assert outcome.out.count("7\t7\t") == 2
    assert "the id '7'" in outcome.err
    # Dropping the copy by its id would drop another record too.
    assert "the id '2'" in cli("dedupe", cli.file("b.csv", "id,text\n1,fox\n2,fox\n2,hen\n")).err
