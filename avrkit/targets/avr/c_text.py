"""Arrays in flash, as C."""

import textwrap

# Plain PROGMEM can lie past 64 KiB, which `lpm` does not reach, in a program with large tables.
# The linker puts sections whose names start like this one first, right after the interrupt vectors.
_LOW_FLASH = ".progmem.gcc_constants"


def byte_lines(data: bytes) -> str:
    items = " ".join(f"{byte:#04x}," for byte in data)
    return textwrap.fill(items, 76, initial_indent=" " * 4, subsequent_indent=" " * 4)


def flash_array(name: str, data: bytes) -> str:
    """A constant that takes no RAM, to be read with `memcpy_P` and the like."""
    return (
        f'__attribute__((unused, section("{_LOW_FLASH}.{name}")))\n'
        f"static const uint8_t {name}[{len(data)}] = {{\n{byte_lines(data)}\n}};\n"
    )
