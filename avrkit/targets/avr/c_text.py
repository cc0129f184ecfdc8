"""Arrays and prototypes, as C."""

import textwrap

from avrkit.spec.contracts import Argument, Contract, Role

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


def c_prototype(symbol: str, contract: Contract, arguments: tuple[Argument, ...]) -> str:
    def declaration(argument: Argument) -> str:
        if argument.role is Role.SETTING:
            return f"uint{8 * argument.n_bytes}_t {argument.name}"
        return f"{'const ' * (argument.role is not Role.RESULT)}uint8_t *{argument.name}"

    returned = "uint8_t" if contract.returns_status else "void"
    return f"{returned} {symbol}({', '.join(map(declaration, arguments))});"
