"""What one build may use. docs/sources.md states these."""

import time

from avrkit.errors import BuildError
from avrkit.host.programs import Limits

MAX_SOURCE_BYTES = 2_000_000  # A source and the files that it includes, together.
MAX_SOURCE_LINES = 100_000
MAX_EXPANDED_STATEMENTS = 100_000  # With Atmel's macros expanded.
MAX_LINE_CHARACTERS = 4_000  # Of assembly code, without its comment.
MAX_INCLUDED_FILES = 100
MAX_LINKED_FILES = 100
MAX_ELF_BYTES = 16_000_000
READING_CPU_SECONDS = 10  # Enough to translate a source that fills the flash.

# For each run of a tool. CPU time is the limit that matters, as it does not grow when the computer
# is busy. The limit on clock time only ends a tool that waits for ever.
TOOLS = Limits(cpu_seconds=2, clock_seconds=30, memory_bytes=512_000_000, file_bytes=16_000_000)
COMPILER_CPU_SECONDS = 5  # The C compiler gets longer.


class ReadingClock:
    """Limits the CPU time that avrkit itself spends on a source."""

    def __init__(self) -> None:
        self._deadline = time.thread_time() + READING_CPU_SECONDS

    def check(self, file: str) -> None:
        if time.thread_time() > self._deadline:
            raise BuildError(
                f"{file}: Reading it takes more than the limit of {READING_CPU_SECONDS} s of "
                "CPU time. Shorten it."
            )
