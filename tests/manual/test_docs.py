"""Runs the manual's code samples, and checks its links and the docstrings of its reference."""

import doctest
import inspect
import re
import warnings
from importlib.util import find_spec
from pathlib import Path

import pytest

import tfidf_cy

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
PUBLIC = {name: value for name in tfidf_cy.__all__ if callable(value := getattr(tfidf_cy, name))}
ESTIMATORS = [value for value in PUBLIC.values() if hasattr(value, "fit")]

# These come with the `integrations` extra, which is too large for every run of the tests.
INTEGRATIONS = {"bertopic", "eli5", "mlflow", "pyspark", "shap", "skl2onnx", "skops"}


def samples(page):
    return re.findall(r"^```python\n(.*?)^```", page.read_text("utf-8"), re.DOTALL | re.MULTILINE)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.slow
@pytest.mark.parametrize("page", [page for page in PAGES if samples(page)], ids=lambda p: p.name)
def test_samples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(tfidf_cy.plugins, "_registered", {})
    namespace = {"__name__": "sample"}
    for sample in samples(page):
        if imported := INTEGRATIONS & set(re.findall(r"(?m)^(?:from|import) (\w+)", sample)):
            if not all(map(find_spec, imported)):
                continue
            warnings.simplefilter("ignore")  # theirs are not ours to mend
        if sample.startswith(">>>"):
            session = doctest.DocTestParser().get_doctest(sample, namespace, page.name, None, 0)
            session.globs = namespace
            runner = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS)
            assert runner.run(session, clear_globs=False).failed == 0
        else:
            exec(compile(sample, page.name, "exec"), namespace)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"(?s)```.*?```|`[^`\n]*`", "", page.read_text("utf-8"))
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"


@pytest.mark.parametrize("name", PUBLIC)
def test_public_classes_and_functions_have_their_own_docstrings(name):
    assert PUBLIC[name].__doc__
    assert not PUBLIC[name].__doc__.startswith(
        f"{name}("
    )  # as dataclasses and named tuples make up


@pytest.mark.parametrize("name", PUBLIC)
def test_public_signatures_can_be_inspected(name):
    """Python evaluates annotations for this, so it fails on a name that only mypy imports."""
    methods = [method for _, method in inspect.getmembers(PUBLIC[name], inspect.isfunction)]
    for function in filter(inspect.isfunction, [PUBLIC[name], *methods]):
        assert str(inspect.signature(function)).startswith("(")


@pytest.mark.parametrize("estimator", ESTIMATORS)
def test_docstrings_describe_every_parameter(estimator):
    entries = re.findall(r"^([\w, ]+) : ", inspect.getdoc(estimator), re.MULTILINE)
    described = {name for entry in entries for name in entry.split(", ")}
    assert set(inspect.signature(estimator).parameters) - described == set()


@pytest.mark.parametrize("estimator", ESTIMATORS)
def test_docstrings_describe_every_method_and_attribute(estimator):
    names = {name for name in dir(estimator) if not name.startswith("_")}
    names -= set(inspect.signature(estimator).parameters)
    names -= set(re.findall(r"\w+", estimator.__doc__))
    assert {name for name in names if not inspect.getdoc(getattr(estimator, name))} == set()
