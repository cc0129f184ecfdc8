"""What an export's function and files may be called."""

import re
from collections.abc import Callable, Mapping, Sequence

from avrkit.errors import BuildError, InputError
from avrkit.spec.contracts import Contract

Texts = Mapping[str, str]  # By file name. The main file is first.

_KEYWORDS = """
    alignas alignof and and_eq asm auto bitand bitor bool break case catch char char8_t char16_t
    char32_t class co_await co_return co_yield compl concept const const_cast consteval constexpr
    constinit continue decltype default defined delete do double dynamic_cast else enum explicit
    export extern false float for friend goto if inline int long mutable namespace new noexcept not
    not_eq nullptr operator or or_eq private protected public register reinterpret_cast requires
    restrict return short signed sizeof static static_assert static_cast struct switch template this
    thread_local throw true try typedef typeid typename typeof typeof_unqual union unsigned using
    virtual void volatile wchar_t while xor xor_eq
"""
_MAX_LENGTH = 64


def require_plain_name(
    name: object, registers: str, headers: Sequence[str], build: Callable[[Texts], object]
) -> None:
    """Refuse what cannot name a function in C, C++ and assembly, and a file.

    `registers` is a pattern for their names, and `build` compiles the C library's `headers`.
    """
    if not isinstance(name, str):
        raise InputError(f"The name is a {type(name).__name__}. Give it as text.")
    remedy = "Choose another, such as fe_mul."
    if re.search(r"[/\\.]", name):
        cause, remedy = (
            "looks like a path",
            "Give only the function's name, such as fe_mul.",
        )
    elif not re.fullmatch(r"[A-Za-z]\w*", name, re.ASCII):
        cause, remedy = (
            "is no plain symbol",
            "Start with a letter, and use only A-Z, a-z, 0-9 and _.",
        )
    elif len(name) > _MAX_LENGTH:
        cause, remedy = "is too long", f"Use at most {_MAX_LENGTH} characters."
    elif name in _KEYWORDS.split():
        cause = "is a keyword of C or C++"
    elif re.fullmatch(registers, name, re.IGNORECASE):
        cause = "is a register's name in assembly"
    elif name in ("main", "std") or _is_declared(name, headers, build):
        cause = "already has a meaning in C, C++ or the chip's headers"
    else:
        return
    raise InputError(f"The name {name!r:.80} {cause}. {remedy}")


def _is_declared(name: str, headers: Sequence[str], build: Callable[[Texts], object]) -> bool:
    includes = "".join(f"#include <{header}.h>\n" for header in headers)
    try:
        build({"name.c": f"{includes}#ifdef {name}\n#error\n#endif\nchar {name}[3];\n"})
    except BuildError:
        return True
    return False


def require_no_variable(name: str, contract: Contract) -> None:
    if name in ("expected", *(each.name for each in contract.buffers)):
        raise InputError(f"The name {name!r} is a variable's in the example. Choose another.")


def compiled_files(files: Texts) -> list[str]:
    """The others are included."""
    return [file for file in files if file.endswith((".S", ".c"))]
