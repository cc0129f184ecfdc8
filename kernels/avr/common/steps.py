"""How a model on plain integers shows its steps.

A model returns exactly what its kernel stores. On the way it calls `note(phase, **values)`, with
numbers that the chip holds when that phase ends. A phase inside another is named as in the
listing: "L: low product". To watch, pass `note=lambda phase, **values: print(phase, values)`.
"""

from typing import Protocol


class Note(Protocol):
    def __call__(self, phase: str, /, **values: int) -> None: ...


def ignore(phase: str, /, **values: int) -> None:
    """The default `note`."""


def within(note: Note, outer: str) -> Note:
    """The `note` for steps that run inside the phase `outer`."""
    return lambda phase, /, **values: note(f"{outer}: {phase}", **values)
