import re
import runpy

import pytest
from support import CHECKOUT

import avrkit
from avrkit.api.published import published_tables

PAGES = [CHECKOUT / "README.md", *sorted(CHECKOUT.glob("docs/*.md"))]


def test_the_computed_tables_are_fresh():
    fresh = runpy.run_path(CHECKOUT / "tools/refresh.py")["fresh_pages"]()
    assert "| karatsuba | 192 |" in fresh["README.md"]
    for name, text in fresh.items():
        assert (CHECKOUT / name).read_text(encoding="utf-8") == text, "run ./run refresh"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples_run_and_links_lead_somewhere(page):
    text = page.read_text(encoding="utf-8")
    for example in re.findall(r"```python\n(.*?)```", text, re.DOTALL):
        exec(example, {})
    for path, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", text):
        target = page.parent / path if path else page
        assert target.exists()
        if anchor:
            assert f"# {anchor.replace('-', ' ')}\n" in target.read_text(
                encoding="utf-8"
            ).lower().replace(",", "")


def test_the_manual_names_everything_public():
    manual = "".join(page.read_text(encoding="utf-8") for page in PAGES[1:])
    assert [
        name
        for name in (*avrkit.__all__, *avrkit.sizes(), *published_tables())
        if f"`{name}" not in manual
    ] == []
