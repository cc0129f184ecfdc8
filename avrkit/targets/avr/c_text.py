"""Arrays and prototypes, as C."""

import textwrap

from avrkit.spec.contracts import Argument, Contract, Role


def c_array(name: str, data: bytes) -> str:
    items = " ".join(f"{byte:#04x}," for byte in data)
    body = textwrap.fill(items, 76, initial_indent=" " * 4, subsequent_indent=" " * 4)
    return f"static const uint8_t {name}[{len(data)}] = {{\n{body}\n}};\n"


def c_prototype(symbol: str, contract: Contract, arguments: tuple[Argument, ...]) -> str:
    def declaration(argument: Argument) -> str:
        if argument.role is Role.SETTING:
            return f"uint{8 * argument.n_bytes}_t {argument.name}"
        return f"{'const ' * (argument.role is not Role.RESULT)}uint8_t *{argument.name}"

    returned = "uint8_t" if contract.returns_status else "void"
    return f"{returned} {symbol}({', '.join(map(declaration, arguments))});"
