"""`./run python tools/screenshot.py`: the README's picture of the explorer. It needs Chromium."""

import sys
import tempfile
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parents[1]
sys.path.insert(0, str(CHECKOUT / "tests"))

from browser.lab import open_lab  # noqa: E402

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, open_lab(Path(folder)) as lab:
        lab.create("picture.ipynb")
        lab.open("picture.ipynb")
        explorer = lab.explore("'karatsuba', bits=64")
        for _ in range(39):
            explorer.press("Shift+ArrowRight")
        explorer.screenshot(path=CHECKOUT / "docs/explorer.png")
