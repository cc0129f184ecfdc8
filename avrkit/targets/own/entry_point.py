"""Finding the function to call in a program."""

import re
from collections.abc import Collection, Iterator, Sequence

from avrkit.errors import BuildError, InputError, UnclearEntry, unknown
from avrkit.machine.actions import Action, Kind
from avrkit.machine.program import Program

_LINKERS = re.compile(r"__\w+_(start|end)$|_etext$|__do_(copy_data|clear_bss)$")
_LIBRARY = ("exit", "abort", "memcpy", "memset", "memcmp", "memmove")


def find_entry(
    program: Program,
    name: str,
    given: str | None,
    likely: Sequence[str],
    files: Collection[str],
    compiled: Collection[str] = (),
    is_several: bool = False,
) -> Sequence[str | int]:
    """The entry's symbol, or its pc if it has none; then any labels that might have been meant.

    `given` is the name that the user asked for, and `likely` are names to prefer. `files` are the
    author's source files, if they are known, and `compiled` the global symbols of their object
    files. If the program `is_several` files, a function that another one calls is passed over.
    """
    starts = program.line_starts if files else {}
    own = [pc for pc in starts if pc in program.code and starts[pc].rpartition(":")[0] in files]
    in_objects = (program.symbols.get(symbol, -1) // 2 for symbol in compiled)
    places = {*own, *(pc for pc in in_objects if pc in program.code)} if files else program.code
    labels = {
        label: address // 2
        for label, address in sorted(program.symbols.items(), key=lambda item: item[1])
        if label.isidentifier() and address // 2 in places and not _LINKERS.match(label)
    }
    if given is not None:
        if found := _among(labels, [given]):
            return found[:1]
        if labels:
            raise unknown("function", given, [label for label in labels if label[0] != "_"])
        raise InputError(f"{name} has no function {given!r}. Put `{given}:` before its code.")
    if not places:
        raise BuildError(
            f"{name} has no instructions. Write a function: in assembly, in the section .text; "
            "in C, one that is not static or inline."
        )
    exported = [label for label in labels if label in program.global_symbols]
    if not files:  # The start-up code and libgcc are in there too.
        exported = [label for label in exported if label[0] != "_" and label not in _LIBRARY]
    if is_several and not _among(labels, likely):
        called = _called_from_elsewhere(program)
        rest = [label for label in exported if labels[label] not in called]
        exported = rest if rest or own else exported
    exported = [label for label in exported if label != "main"] or exported
    is_only = len({labels[label] for label in exported}) == 1 and exported != ["main"]
    if is_only and not (is_several and _among(labels, likely)):
        return (_among(exported, likely) or exported)[:1]
    if found := _among(exported, likely) or _among(labels, likely):
        return found[:1]
    candidates: Sequence[str | int] = exported or _roots(program, labels, own)
    if len(candidates) == 1 or (
        own and not exported and labels.get(str(candidates[0]), own[0]) == own[0]
    ):
        return candidates
    if not candidates:
        raise BuildError(f"{name} names no function. Build it again, and do not strip it.")
    raise UnclearEntry(
        f"{name} has several functions: {', '.join(map(str, candidates[:30]))}. "
        "Say which is the entry, or make it the only global one."
    )


def _among(labels: Collection[str], wanted: Sequence[str]) -> list[str]:
    exact = [name for name in wanted if name in labels]
    return exact or [label for name in wanted for label in labels if label.lower() == name.lower()]


def _called_from_elsewhere(program: Program) -> set[int]:
    """The targets of the calls and jumps that leave a file or a function other than `main`."""

    def home(pc: int) -> tuple[str, str]:
        return program.function_at(pc), program.line(pc).rpartition(":")[0]

    starts = {program.symbols[symbol] // 2 for symbol in program.global_symbols}
    called = set()
    for pc, action in _actions(program, program.code.start):
        if action.kind in (Kind.CALL, Kind.JUMP):
            targets = starts.intersection(program.successors(pc))
            called |= {to for to in targets if home(pc) != home(to) and home(pc)[0] != "main"}
    return called


def _actions(program: Program, pc: int) -> Iterator[tuple[int, Action]]:
    """Each instruction from `pc` to the end of the code."""
    while pc in program.code:
        yield pc, (action := program.action(pc))
        pc += action.words


def _roots(program: Program, labels: dict[str, int], own: list[int]) -> list[str | int]:
    """The places that no other code leads to, among the labels and the first instruction."""
    first = min(own, default=program.code.start)
    reached, called = set(), set()
    for pc, action in _actions(program, first):
        if action.kind is not Kind.FORBIDDEN:
            reached.update(program.successors(pc))
        if action.kind is Kind.CALL:
            called.update(program.successors(pc))
            reached.add(pc + action.words)
    names = {pc: label for label, pc in reversed(labels.items()) if own or label[0] != "_"}
    roots = sorted(pc for pc in names if pc not in reached and pc != first)
    if own and not (first in called and roots):
        roots.insert(0, first)
    elif first in names and not roots:
        roots = [first]
    return [names.get(pc, pc) for pc in roots]
