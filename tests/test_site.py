"""`./run site`: every page is built, with its figures, and its links lead somewhere."""

import subprocess
import sys
from urllib.parse import unquote, urldefrag

import nbformat
import pytest
from bs4 import BeautifulSoup
from support import CHECKOUT

COMMAND = [sys.executable, CHECKOUT / "tools/build_site.py"]


def broken_links(pages):
    def leads_somewhere(name, link):
        target, anchor = urldefrag(unquote(link))
        page = pages.get(target or name)
        return page and (not anchor or page.find(id=[anchor, link.partition("#")[2]]))

    return [
        (name, link["href"])
        for name, page in pages.items()
        for link in page.find_all("a", href=True)
        if "://" not in link["href"] and not leads_somewhere(name, link["href"])
    ]


@pytest.mark.parametrize("link", ["b.html", "a.html#missing", "../docs/a.md"])
def test_a_broken_link_is_found(link):
    page = BeautifulSoup(f'<h1 id="here"></h1><a href="#here"/><a href="{link}"/>', "html.parser")
    assert broken_links({"a.html": page}) == [("a.html", link)]


def test_the_site_has_every_lesson_and_figure(tmp_path):
    subprocess.run([*COMMAND, tmp_path], check=True)
    pages = {
        path.name: BeautifulSoup(path.read_text(encoding="utf-8"), "html.parser")
        for path in tmp_path.iterdir()
    }
    assert broken_links(pages) == []
    tour, *lessons = sorted(CHECKOUT.glob("notebooks/*.ipynb"))
    in_the_map = {link["href"] for link in pages["index.html"].select("table a")}
    assert in_the_map == {f"{path.stem}.html" for path in lessons}
    for path in (tour, *lessons):
        outputs = [
            each for cell in nbformat.read(path, 4).cells for each in cell.get("outputs", ())
        ]
        figures = sum("image/svg+xml" in output.get("data", {}) for output in outputs)
        images = pages["index.html" if path == tour else f"{path.stem}.html"].find_all("img")
        assert len(images) == figures
        assert all(image["alt"].startswith("<Figure: ") for image in images)
