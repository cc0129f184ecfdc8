"""`./run site DIR`: the course and the manual as a static site, from the saved outputs."""

import argparse
import sys
from pathlib import Path

from static_site.pages import site_files

from avrkit.errors import AvrkitError
from avrkit.host.files import write_new

CHECKOUT = Path(__file__).resolve().parents[1]
LESSONS = sorted(CHECKOUT.glob("notebooks/*.ipynb"))
MANUAL = sorted(CHECKOUT.glob("docs/*.md"))

if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="./run site", description=__doc__)
    parser.add_argument("folder", metavar="DIR", type=Path)
    parser.add_argument("--force", action="store_true", help="overwrite pages that differ")
    arguments = parser.parse_args()
    try:
        files = site_files(LESSONS, MANUAL)
        paths = {arguments.folder / name: text for name, text in files.items()}
        write_new(paths, arguments.force, "add --force")
    except AvrkitError as error:
        sys.exit(f"avrkit: {error}")
    print(arguments.folder / "index.html")
