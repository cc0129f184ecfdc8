"""lld's complaints in the words of GNU's linker, and at the author's lines, which lld lacks."""

import re
from collections.abc import Iterator, Mapping, Sequence

from avrkit.sources.syntax import Line

_OBJECT = re.compile(r"\+\d+\.o")


def as_gnu_words_it(log: str, assembled: Mapping[str, Sequence[Line]]) -> str:
    """`assembled` has the lines of each object file that was made from source, by its name."""
    reports = log.split("ld.lld: error: ")[1:]
    return "".join(row for each in reports for row in _reworded(each, assembled)) or log


def _reworded(report: str, assembled: Mapping[str, Sequence[Line]]) -> Iterator[str]:
    def place(compiled: str, pattern: str) -> str:
        uses = (line for line in assembled.get(compiled, ()) if re.search(pattern, line.code))
        line = next((each.call or each for each in uses), None)
        return f"{line.file}:{line.number}" if line else compiled

    text, objects = report.partition("\n")[0], _OBJECT.findall(report)
    kind, _, symbol = text.partition(" symbol: ")
    name = re.escape(symbol)
    if kind == "undefined":
        for each in dict.fromkeys(objects):
            use = place(each, rf"^\s*+(?!\.globa?l\b).*(?<![\w.]){name}(?![\w.])")
            yield f"{use}: undefined reference to `{symbol}'\n"
    elif kind == "duplicate" and objects:
        first, second = (place(each, f"^{name}:") for each in (objects[0], objects[-1]))
        yield f"{second}: multiple definition of `{symbol}'\n{first}: first defined here\n"
    else:
        yield f"ld: {text}\n"
