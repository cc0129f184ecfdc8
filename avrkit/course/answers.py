"""What a student's code gave, in a statement of an exercise's check that failed.

The parts are evaluated again, in the frame of the check. Only the left of a comparison is shown,
because the right is often the answer.
"""

import ast
import linecache
import reprlib
from collections.abc import Iterator
from numbers import Number
from types import FrameType, FunctionType
from typing import Any

_PLAIN = (Number, str, bytes, list, tuple, set, dict, type(None), type(...))
_MOST_FACTS = 3


class _Brief(reprlib.Repr):
    def repr_int(self, x: int, level: int) -> str:
        return str(x) if abs(x) < 1 << 32 else super().repr_str(hex(x), level).strip("'")

    def repr_ellipsis(self, x: object, level: int) -> str:
        return "the `...` of the stub"


_brief = _Brief()
_brief.maxstring = _brief.maxother = 110


def block_at(frame: FrameType) -> ast.With | None:
    """The innermost `with` around the line that a frame has reached, if its source is known."""
    try:
        tree = ast.parse("".join(linecache.getlines(frame.f_code.co_filename)))
    except SyntaxError:
        return None
    blocks = [x for x in ast.walk(tree) if isinstance(x, ast.With) and _spans(x, frame.f_lineno)]
    return blocks[-1] if blocks else None


def what_was_given(block: ast.With, frame: FrameType, line: int) -> list[str]:
    """Sentences such as "height(2, 3) returned 0.", for the statement of the block at `line`."""
    statements = [x for x in ast.walk(block) if isinstance(x, ast.stmt) and _spans(x, line)]
    statement = statements[-1] if statements else None
    node = getattr(statement, "test", getattr(statement, "value", getattr(statement, "iter", None)))
    if not isinstance(node, ast.expr):
        return []
    reader = _Reader(block, frame, line)
    facts = list(reader.calls(node)) or list(reader.values(node))
    return list(dict.fromkeys(facts))[:_MOST_FACTS]


def _spans(node: ast.stmt, line: int) -> bool:
    return node.lineno <= line <= (node.end_lineno or 0)


class _Reader:
    def __init__(self, block: ast.With, frame: FrameType, line: int) -> None:
        self._names = frame.f_globals | frame.f_locals
        names = (x for x in ast.walk(block) if isinstance(x, ast.Name))
        self._the_checks_own = {x.id for x in names if isinstance(x.ctx, ast.Store)}
        self._definitions = {
            name.id: each.value
            for each in ast.walk(block)
            if isinstance(each, ast.Assign) and each.lineno < line
            for name in ast.walk(each.targets[0])
            if isinstance(name, ast.Name)
        }

    def calls(self, node: ast.expr) -> Iterator[str]:
        """What each call of one of the notebook's functions returned."""
        for part in self._parts(node, set()):
            if isinstance(part, ast.Call) and isinstance(part.func, ast.Name):
                function = self._names.get(part.func.id)
                if isinstance(function, FunctionType) and function.__module__ == "__main__":
                    yield from self._call(part)

    def values(self, node: ast.expr) -> Iterator[str]:
        """The value of each of the notebook's variables."""
        for part in self._parts(node, set()):
            if isinstance(part, ast.Name) and self._is_the_notebooks_value(part):
                yield f"{part.id} is {_brief.repr(self._names[part.id])}."

    def _parts(self, node: ast.AST, seen: set[str]) -> Iterator[ast.AST]:
        """Its subexpressions, following each name that the check set back to its definition."""
        yield node
        if isinstance(node, ast.Name) and node.id in self._definitions.keys() - seen:
            yield from self._parts(self._definitions[node.id], seen | {node.id})
        children = list(ast.iter_child_nodes(node))
        is_comparison = isinstance(node, ast.Compare) and len(node.ops) == 1
        for child in children[:1] if is_comparison else children:
            yield from self._parts(child, seen)

    def _is_the_notebooks_value(self, name: ast.Name) -> bool:
        is_outside = name.id in self._names and name.id not in self._the_checks_own
        return is_outside and isinstance(self._names[name.id], _PLAIN)

    def _call(self, call: ast.Call) -> Iterator[str]:
        try:
            arguments = [self._argument(each) for each in call.args]
            arguments += (f"{each.arg}={self._argument(each.value)}" for each in call.keywords)
        except Exception:
            return
        text = f"{ast.unparse(call.func)}({', '.join(arguments)})"
        try:
            yield f"{text} returned {_brief.repr(self._evaluate(call))}."
        except Exception:
            yield f"This was in {text}."
        for each in call.args:
            yield from self.values(each) if isinstance(each, ast.Name) else ()

    def _argument(self, node: ast.expr) -> str:
        if isinstance(node, ast.Starred):
            return ", ".join(map(_brief.repr, self._evaluate(node.value)))
        is_named = isinstance(node, ast.Name) and node.id not in self._the_checks_own
        value = self._evaluate(node)
        return (
            _brief.repr(value) if isinstance(value, _PLAIN) and not is_named else ast.unparse(node)
        )

    def _evaluate(self, node: ast.expr) -> Any:
        return eval(compile(ast.Expression(node), "<exercise>", "eval"), self._names)
