"""What a source's text seems to define and to test. Only the tools can tell for sure."""

import re
from collections.abc import Iterable

from avrkit.sources.syntax import NAME

_TEST = re.compile(r"(?im)^[ \t]*+[#.][ \t]*+(?:if|ifn?def|elif|elseif)\b([^;\n]*+)")
_SETTING = re.compile(
    rf"(?im)^[ \t]*+(?:\#[ \t]*+define[ \t]++|\.(?:equ|set|def)[ \t]++|(?=\w++[ \t]*+=))({NAME})"
)
_COMMENT = re.compile(r"//.*|/\*(?s:.*?)(?:\*/|\Z)")


def defines(text: str, symbol: str, is_c: bool) -> bool:
    """Whether it has a label, function or variable of that name. Assembly's may be in any case."""
    if symbol.lower() not in text.lower():
        return False
    name, text = re.escape(symbol), _COMMENT.sub(" ", text)
    if is_c:
        function = rf"\b{name}\s*+\([^;{{}}()]*+\)\s*+\{{"
        variable = rf"^(?!extern\b)\w[\w *]{{0,200}}?\b{name}\b[\w \[\]+*]*+[=;]"
        return bool(re.search(f"(?m){function}|{variable}", text))
    directive = r"(?:function|\.comm|\.globa?l)[ \t]++(?:\w++,[ \t]*+)*?"
    return bool(re.search(rf"(?im)^[ \t]*+(?:{name}[ \t]*+:|{directive}{name}\b)", text))


def tested_but_unset(texts: Iterable[str]) -> list[str]:
    """The names that conditions test and that nothing sets, other than the compiler's own."""
    text = _COMMENT.sub(" ", "\n".join(texts))
    known = {"defined", *(name.lower() for name in _SETTING.findall(text))}
    tested = re.findall(rf"(?<![\w\\@.$]){NAME}(?!\s*+\()", ";".join(_TEST.findall(text)))
    return [
        name for name in dict.fromkeys(tested) if name.lower() not in known and name[:2] != "__"
    ]
