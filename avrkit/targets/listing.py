"""`Listing`: what every target's builder keeps of an instruction, and the text made from that."""

import linecache
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from itertools import count
from pathlib import Path
from types import FrameType
from typing import NamedTuple

from avrkit.machine.phases import phase_symbol


class Line(NamedTuple):
    """An instruction, with its phase and the place in the source that it came from."""

    text: str
    phase: tuple[str, ...]
    file: str
    number: int


class Listing:
    """A generator's instructions, in order."""

    def __init__(self) -> None:
        self._lines: list[Line] = []
        self._phase: tuple[str, ...] = ()
        self._file_names: dict[str, str] = {}

    def phase(self, name: str, index: int | None = None) -> AbstractContextManager[None]:
        """Name the instructions inside, for the figures. Phases nest."""
        return self._within(name if index is None else f"{name} {index}")

    def generator_texts(self) -> dict[str, str]:
        """The source of the instructions, by its file names in the debug information."""
        return {name: "".join(linecache.getlines(file)) for file, name in self._file_names.items()}

    @contextmanager
    def _within(self, phase: str) -> Iterator[None]:
        outer = self._phase
        self._phase = (*outer, phase)
        try:
            yield
        finally:
            self._phase = outer

    def _append(self, text: str, frame: FrameType) -> None:
        file, number = frame.f_code.co_filename, frame.f_lineno
        self._lines.append(Line(f"        {text}", self._phase, file, number))

    def _texts(
        self,
        symbol: str,
        generator: Callable[..., None],
        entry_code: Sequence[str],
        exit_code: Sequence[str],
        callees: Mapping[str, list[Line]],
    ) -> tuple[str, str]:
        """The whole function, as assembly for people and for the assembler.

        The second has the same instructions, with each one's phase and generator line.
        """
        home = generator.__code__.co_filename, generator.__code__.co_firstlineno
        lines = [
            *(Line(f"        {text}", ("entry",), *home) for text in entry_code),
            *self._lines,
            *(Line(f"        {text}", ("exit",), *home) for text in exit_code),
        ]
        self._file_names = _short_names(lines)
        files: dict[str, int] = {}
        serials = count()
        listing = marked = f"        .text\n        .global {symbol}\n"
        for label, body in {symbol: lines, **callees}.items():
            listing += _function_text(label, _with_headings(body))
            marked += _function_text(
                label, _with_debug_marks(body, self._file_names, files, serials)
            )
        return listing, marked


def _function_text(label: str, lines: Iterator[str]) -> str:
    head = f"        .type {label}, @function", f"{label}:"
    return "\n".join([*head, *lines, f"        .size {label}, . - {label}", ""])


def _short_names(lines: list[Line]) -> dict[str, str]:
    """A name for each generator's file, which is the same on every machine and in every run.

    Jupyter invents a new path for a notebook cell each time it starts, so those are numbered.
    """
    files = dict.fromkeys(line.file for line in lines)
    in_notebook = [file for file in files if not Path(file).exists()]
    return {
        **{file: re.sub(r"[^\w.-]", "_", Path(file).name, flags=re.ASCII) for file in files},
        **{file: f"cell{i if i > 1 else ''}" for i, file in enumerate(in_notebook, 1)},
    }


def _with_headings(lines: list[Line]) -> Iterator[str]:
    phase = None
    for line in lines:
        if line.phase != phase and line.phase:
            yield f"; {': '.join(line.phase)}"
        phase = line.phase
        yield line.text


def _with_debug_marks(
    lines: list[Line], names: dict[str, str], files: dict[str, int], serials: Iterator[int]
) -> Iterator[str]:
    """`files` and `serials` number the files and the phases, and run on through all functions."""
    phase, place = None, None
    for line, serial in zip(lines, serials, strict=False):
        if line.file not in files:
            files[line.file] = len(files) + 1
            yield f'.file {len(files)} "{names.get(line.file, line.file)}"'
        if line.phase != phase:
            phase = line.phase
            yield f"{phase_symbol(serial, phase)}:"
        if (line.file, line.number) != place:
            place = line.file, line.number
            yield f".loc {files[line.file]} {line.number}"
        yield line.text
