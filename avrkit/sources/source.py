"""`Source`: the text of a kernel, ours or a user's."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Source:
    """Three views of the same code, each as texts by file name. An ELF file has none."""

    files: dict[str, str]  # What the toolchain is given. The main file is first.
    standalone: dict[str, str]  # For people and exports: it builds without avrkit. Main file first.
    written: dict[str, str]  # What the author wrote, by the names in the trace's "file:line".
    linked: tuple[str, ...] = ()  # Of a user's files, those that are built, not included.
