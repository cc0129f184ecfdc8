"""The README and docs/: tables are fresh, examples run, links resolve and claims are proved."""

import ast
import re
from functools import cache

import mistune
import pytest
from bs4 import BeautifulSoup
from proved import claims
from records import JOBS, contests, hardest, read_measured
from refresh import fresh_pages
from support import CHECKOUT

import avrkit
from avrkit.api.load import catalogue
from avrkit.api.published import published_tables

README = CHECKOUT / "README.md"
MANUAL = sorted(CHECKOUT.glob("docs/*.md"))
MEASURED = read_measured(CHECKOUT / "data/measured.csv")
each_page = pytest.mark.parametrize("page", [README, *MANUAL], ids=lambda page: page.name)


@cache
def rendered(page):
    return BeautifulSoup(mistune.html(page.read_text(encoding="utf-8")), "html.parser")


def written(folder, text):
    (folder / "page.md").write_text(text)
    return folder / "page.md"


def test_the_computed_tables_are_fresh():
    for name, text in fresh_pages().items():
        assert (CHECKOUT / name).read_text(encoding="utf-8") == text, "run ./run refresh"


def is_python(text):
    try:
        tree = ast.parse(text)
    except SyntaxError:
        return False
    return any(isinstance(node, ast.Call | ast.Import | ast.ImportFrom) for node in ast.walk(tree))


def run_examples(page):
    """Runs each Python block by itself. Python under any other label, or none, is an error."""
    for block in rendered(page).select("pre code"):
        if block.get("class") == ["language-python"]:
            exec(block.text, {})
        else:
            assert not is_python(block.text), f"Label this block as python:\n{block.text}"


@each_page
def test_every_python_example_runs(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    run_examples(page)


@pytest.mark.parametrize(
    "block",
    ["```python\n{}\n```", "~~~python\n{}\n~~~", "```py\n{}\n```", "```\n{}\n```", "    {}"],
)
def test_a_broken_example_is_found_however_it_is_marked(tmp_path, block):
    with pytest.raises(AssertionError):
        run_examples(written(tmp_path, block.format("assert abs(-1) == 2")))


def anchors(page):
    """The names that GitHub gives the page's headings."""
    headings = rendered(page).find_all(re.compile(r"^h\d$"))
    return {re.sub(r"[^\w -]", "", each.text.lower()).replace(" ", "-") for each in headings}


def broken_links(page):
    def resolves(link):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        return target.exists() and (not anchor or anchor in anchors(target))

    links = [tag.get("href") or tag["src"] for tag in rendered(page).select("a, img")]
    return [link for link in links if "://" not in link and not resolves(link)]


@each_page
def test_every_link_resolves(page):
    assert broken_links(page) == []


@pytest.mark.parametrize("link", ["other.md", "#the-run", "page.md#run-again", "#a-comment"])
def test_a_broken_link_is_found(tmp_path, link):
    text = f"# The `run`, again\n\n[a](#the-run-again) [b]({link})\n\n```sh\n# A comment\n```"
    assert broken_links(written(tmp_path, text)) == [link]


def test_the_readme_links_to_every_page():
    linked = {CHECKOUT / link["href"] for link in rendered(README).select("table a")}
    assert set(MANUAL) - linked == set()


def test_the_manual_names_everything_public():
    """A name counts only if it is whole, and starts a piece of inline code."""
    spans = [code.text for page in MANUAL for code in rendered(page).select(":not(pre) > code")]
    named = {re.match(r"(?:avrkit\.|with )?(\w*)", span)[1] for span in spans}
    assert {*avrkit.__all__, *avrkit.sizes(), *published_tables()} - named == set()


def test_every_kernel_in_the_records_is_proved_at_that_size():
    claimed = {(each.kernel, each.bits) for each in contests(MEASURED)}
    assert {name for name, _ in claimed} == set(JOBS)
    assert claimed - {(name, bits) for name, bits, options in claims() if not options} == set()


def test_the_records_show_our_fastest_kernel_for_each_job():
    kernels = catalogue()
    for contest in hardest(contests(MEASURED)):
        same_job = (kernels[contest.kernel].contract, contest.bits)
        assert contest.ours == min(
            int(row[contest.rival.our_column])
            for (name, bits), row in MEASURED.items()
            if (kernels[name].contract, bits) == same_job
        )


def test_the_best_rival_is_found_across_ways_of_counting():
    """At 192 bits, a paper gives 2923 as body, and public code takes 2944 with entry and exit."""
    for overhead, best in ((10, 2923), (80, 2944)):
        ours = {("karatsuba", 192): {"body": "2000", "cycles": str(2000 + overhead)}}
        assert [each.rival.value for each in hardest(contests(ours))] == [best]


def test_we_beat_park_et_al_however_they_count():
    """docs/measurements.md says so."""
    figures = [row for row in published_tables()["park2021_table1"] if row.quantity == "cycles"]
    assert {row.convention for row in figures} == {"body (inferred)"}
    assert all(int(MEASURED[row.kernel, 192]["cycles"]) < row.value for row in figures)
