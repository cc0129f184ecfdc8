"""`excerpt`: a named part of a kernel's assembly, short enough to read."""

import re
from itertools import dropwhile, takewhile

from avrkit.api.circuits.circuit import refuse_circuit
from avrkit.api.kernel import CompiledKernel
from avrkit.errors import InputError

_MACRO = re.compile(r"(?ms)^\.macro +(\w+).*?^\.endm")
_PHASE_OR_LABEL = re.compile(r"(?m)^(?:; (.+)|(\w+):)\n(?:[ \t].*\n|\n)*")
_MOST_NAMES = 20


def excerpt(kernel: CompiledKernel, part: str, *more: str) -> str:
    """The text of a macro, a phase or what follows a label, such as `excerpt(kernel, "column 1")`.

    It runs on through the parts that come next, for as long as they are among those named.
    """
    refuse_circuit(kernel, "excerpt")
    if not isinstance(kernel, CompiledKernel):
        raise InputError(f"excerpt needs a kernel, not a {type(kernel).__name__}. Load one first.")
    text = kernel.assembly
    parts = [(found[1] or found[2], found[0]) for found in _PHASE_OR_LABEL.finditer(text)]
    parts += [(found[1], found[0] + "\n") for found in _MACRO.finditer(text)]
    names = list(dict.fromkeys(name for name, _ in parts))
    for name in (part, *more):
        if name not in names:
            raise InputError(
                f"{kernel.name} has no part {name!r} at {kernel.bits} bits. Choose from: "
                + ", ".join(map(repr, names[:_MOST_NAMES]))
                + (", and others in its `assembly`." if len(names) > _MOST_NAMES else ".")
            )
    onwards = dropwhile(lambda each: each[0] != part, parts)
    chosen = takewhile(lambda each: each[0] in (part, *more), onwards)
    return "".join(lines for _, lines in chosen).rstrip()
