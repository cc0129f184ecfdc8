"""The edits that a student might make to a cell: another size, method or operand."""

import ast
import re
from typing import NamedTuple

from lessons.session import CHECK, affected_by

import avrkit
from avrkit.api.load import catalogue
from avrkit.show.figures.figure import Figure

_OPTIONS = {"d", "e", "n", "depth", "registers", "width", "height", "reach", "k", "a", "b"}
_TAKE_A_SIZE_SECOND = {"load", "schedule"}
_TAKE_OPERANDS = {"run", "to_rsr", "to_montgomery", "getrandbits", "seed"}
_MODULAR = {"p192_mul", "rsr_mul", "montgomery", "opf_mul", "modmul"}
# What avrkit may say of the edited cell itself: that there is no such thing.
_REFUSAL = re.compile(
    r"does not have a|There is no|has no part|No depth|nothing to measure|can be folded|Choose"
    r"|cannot be this curve"
)
# And of a lesson's own generator, at another size: that its numbers do not fit.
_MISFIT = re.compile(r"but \d+ are free|bytes does not fit|Cannot store \d+ bytes")


class Edit(NamedTuple):
    number: int
    kind: str
    source: str
    change: str


def edits_of(sources, skipped=()):
    functions = {name for each in sources for name in re.findall(r"(?m)^def (\w+)", each)}
    for number, source in enumerate(sources):
        if source in skipped or CHECK in source:
            continue
        changes = _in_magic(source) if source.startswith("%%") else _in_python(source, functions)
        for kind, start, end, new in sorted(set(changes)):
            change = f"{source[:start][-30:]}[{source[start:end]} -> {new}]"
            yield Edit(number, kind, source[:start] + new + source[end:], change)


def _in_magic(source):
    """A kernel in assembly is written for its one size, but a snippet takes any values."""
    for found in re.finditer(r"(?<=\d=)\w+", source.partition("\n")[0]):
        yield "operand", *found.span(), str(int(found[0], 0) ^ 0xFF)


def _in_python(source, functions):
    starts = [0, *(found.end() for found in re.finditer("\n", source))]
    for kind, node, values in _choices(ast.parse(source), functions):
        start = starts[node.lineno - 1] + node.col_offset
        for value in values:
            yield kind, start, start + node.end_col_offset - node.col_offset, repr(value)


def _choices(tree, functions):
    for node in ast.walk(tree):
        if isinstance(node, ast.Constant) and node.value in catalogue():
            yield "method", node, _rivals(node.value)
        for name, value in _named_values(node, functions):
            for number in _numbers(value):
                n = number.value
                if name.lower() == "bits" and n >= 16:
                    yield "size", number, {n + 32, max(n - 32, 16), n + 8} - {n}
                elif name in _OPTIONS:
                    yield "option", number, {n + 1, max(n - 1, 1)} - {n}
                elif name == "operand" and n > 2:
                    yield "operand", number, [n - 2]


def _named_values(node, functions):
    """Each expression to which this node gives a role, with the name of that role."""
    match node:
        case ast.keyword(arg=str(name), value=value):
            yield name, value
        case ast.For(target=ast.Name(name), iter=value):
            yield name, value
        case ast.comprehension(target=ast.Name(name), iter=value):
            yield name, value
        case ast.Assign(targets=[ast.Name(name)], value=ast.Constant() as value):
            yield "operand" if name in ("a", "b") else name, value
        case ast.Assign(value=ast.Tuple(values)) if len(values) == 2:
            yield from (("operand", value) for value in values if isinstance(value, ast.Constant))
        case ast.arguments(args=names, defaults=values):
            yield from zip([each.arg for each in names[::-1]], values[::-1], strict=False)
        case ast.Call(func=ast.Attribute(attr=name) | ast.Name(name), args=values):
            if name in _TAKE_A_SIZE_SECOND:
                yield from (("bits", value) for value in values[1:2])
            elif name in _TAKE_OPERANDS | functions:
                yield from (("operand", value) for value in values)


def _numbers(node):
    match node:
        case ast.Constant(int()):
            yield node
        case ast.List(parts) | ast.Tuple(parts):
            for part in parts:
                yield from _numbers(part)
        case ast.BinOp(ast.Constant(), right=right):
            yield from _numbers(right)


def _rivals(name):
    """Two other kernels for the same job: the next in the catalogue, and the furthest off."""
    jobs = {other: _job(str(kernel.contract)) for other, kernel in catalogue().items()}
    names = [other for other, job in jobs.items() if job == jobs[name]]
    at = names.index(name)
    return {names[(at + step) % len(names)] for step in (1, len(names) // 2)} - {name}


def _job(contract):
    if contract.endswith("scalar_mul"):
        return "scalar_mul"
    return "modmul" if contract in _MODULAR else contract


def fault_of(session, edit):
    """What goes wrong when the cell is edited and run, and then the cells that depend on it."""
    later = list(affected_by(session.sources, edit.number))
    session.prepare(edit.source, *later)
    with session.trying():
        error = _error_of(session, edit.source)
        if isinstance(error, avrkit.InputError) and _REFUSAL.search(str(error)):
            return None
        if isinstance(error, avrkit.BuildError) and _MISFIT.search(str(error)):
            return None
        if error:
            return f"{edit.change}: {error!r}"
        for source in later:
            if error := _error_of(session, source):
                return f"{edit.change}: later, in {source[:60]!r}: {error!r}"
    return None


def _error_of(session, source):
    outcome = session.run(source)
    if isinstance(outcome.value, Figure):
        outcome.value.to_svg()
    # `vary` catches errors. It shows avrkit's own as advice, such as for a size that is lacking.
    if failure := re.search(r"<Vary .* fails with (?!InputError)\w+", outcome.shown):
        return RuntimeError(failure[0])
    return outcome.error
