"""What one build may use. docs/sources.md states these."""

import time

from avrkit.errors import BuildError

MAX_SOURCE_BYTES = 2_000_000  # A source and the files that it includes, together.
MAX_SOURCE_LINES = 100_000
MAX_EXPANDED_STATEMENTS = 100_000  # With Atmel's macros expanded.
MAX_LINE_CHARACTERS = 4_000  # Of assembly code, without its comment.
MAX_INCLUDED_FILES = 100
MAX_ELF_BYTES = 16_000_000
READING_CPU_SECONDS = 10  # Enough to translate a source that fills the flash.

# For each run of a tool. CPU time is the same on a busy computer; the clock only ends a tool that
# waits for ever.
TOOL_CPU_SECONDS = 2
COMPILER_CPU_SECONDS = 5
TOOL_CLOCK_SECONDS = 30
TOOL_MEMORY_BYTES = 512_000_000
TOOL_OUTPUT_BYTES = 16_000_000


class ReadingClock:
    def __init__(self) -> None:
        self._deadline = time.thread_time() + READING_CPU_SECONDS

    def check(self, file: str) -> None:
        if time.thread_time() > self._deadline:
            raise BuildError(
                f"{file}: Reading it takes more than the limit of {READING_CPU_SECONDS} s of "
                "CPU time. Shorten it."
            )
