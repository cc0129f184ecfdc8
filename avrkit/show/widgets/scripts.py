"""The widgets' browser code, from `browser/`."""

import re
from functools import cache
from importlib.resources import files

_IMPORT = re.compile(r'^import \{[^}]*\} from "\./(.+)";\n', re.MULTILINE)


@cache
def browser_file(name: str) -> str:
    return files("avrkit.show.widgets").joinpath("browser", name).read_text(encoding="utf-8")


def bundle(name: str) -> str:
    """anywidget takes one module, so each file that is imported is set in place, once."""
    done: set[str] = set()

    def expand(name: str) -> str:
        if name in done:
            return ""
        done.add(name)
        return _IMPORT.sub(lambda match: expand(match[1]), browser_file(name))

    return expand(name)
