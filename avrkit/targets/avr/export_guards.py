"""What lets an export meet any AVR: there it is either right, or stops the build with `#error`."""

import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass

from avrkit.targets.avr.chips import SREG
from avrkit.targets.avr.decode import Instruction
from avrkit.targets.avr.program import AvrProgram
from avrkit.targets.exports.names import Texts, compiled_files

# How the builder and avrkit.inc set the stack pointer. A line may end with a comment.
_CLASSIC_ORDER = re.compile(
    r"""(?mx)
    ^\ +in  \ +r0,\ (?:SREG|0x3f) .*\n
     \ +cli .*\n
     \ +out \ +(?P<sph>SPH|0x3e),\ (?P<high>\S+) .*\n
     \ +out \ +(?:SREG|0x3f),\ r0 .*\n
     \ +out \ +(?P<spl>SPL|0x3d),\ (?P<low>\S+) .*\n"""
)
_EITHER_ORDER = r"""#ifdef __AVR_XMEGA__ /* Writing SPL holds off interrupts until SPH follows. */
        out  \g<spl>, \g<low>
        out  \g<sph>, \g<high>
#else
\g<0>#endif
"""
# A kernel that ran has no I/O but SREG and SP, so any other `out` is a write to SP. In C it is
# part of a string, and may follow a "\n" or a "\t".
_SETS_SP = re.compile(r"(?i)(?:\b|\\[nt])out(?:\s|\\t)++(?!(?:_*SREG_*|0x3f|63)\b)[^,;\n=]+,")
_COMMENT = re.compile(r"/\*(?s:.*?)\*/|(?://|;).*")
_STRING = re.compile(r'"(?:\\.|[^"\\\n])*"')


@dataclass(frozen=True)
class Needs:
    """The bytes of memory that one call takes."""

    flash: int
    static: int
    stack: int  # Without the caller's return address.
    buffers: int  # The operands and the result.
    caller: int  # That return address, and the stack of a small main.

    @property
    def ram(self) -> int:
        return self.static + self.stack + self.buffers + self.caller


def guarded(
    name: str, files: Texts, adaptable: Collection[str], program: AvrProgram, needs: Needs
) -> dict[str, str]:
    """The files, which now end with their `#error`s. Those in `adaptable` set SP in either order.

    That is not for a user's hand-written code, which may count instructions, as `rjmp .+8` does.
    """
    texts, sets_sp, in_one_order = {}, False, False
    for file, text in files.items():
        rest = _CLASSIC_ORDER.sub("", text) if file in adaptable else text
        texts[file] = _CLASSIC_ORDER.sub(_EITHER_ORDER, text) if file in adaptable else text
        sets_sp |= _sets_sp(file, text)
        in_one_order |= _sets_sp(file, rest)

    refusals = {"defined(__AVR_TINY__)": "needs all 32 registers, and this AVR has 16"}
    code = list(_instructions(program))
    # C would still compile without mul, but to calls of libgcc's products, whose time varies.
    for word in ("mul", "movw"):
        if any(word in each.op.mnemonic for each in code):
            lacks = f"!defined(__AVR_HAVE_{word.upper()}__)"
            refusals[lacks] = f"needs the instruction {word}, which this AVR lacks"
    # The text alone may mislead, with a macro that is never used.
    runs_it = any(each.op.mnemonic == "out" and each.fields["A"] != SREG for each in code)
    if sets_sp and runs_it:
        refusals["defined(__AVR_SP8__)"] = "needs a 16-bit stack pointer, which this AVR lacks"
    if in_one_order and runs_it:
        refusals["defined(__AVR_XMEGA__)"] = (
            "writes SP as a classic AVR needs. XMEGA and the newer AVRs need SPL first, then SPH"
        )
    for file in compiled_files(files):
        texts[file] += (
            f"\n/* The chips on which this would not be safe. */\n{_errors(name, refusals)}"
        )
    texts[next(iter(files))] += _memory_guard(name, needs)
    return texts


def _instructions(program: AvrProgram) -> Iterator[Instruction]:
    pc = program.code.start
    while pc in program.code:
        if instruction := program.instruction(pc):
            yield instruction
        pc += instruction.op.words if instruction else 1


def _sets_sp(file: str, text: str) -> bool:
    """Whether it does so in assembly. The compiler knows each chip's order."""
    strings = "\n".join(_STRING.findall(text))
    return bool(
        _SETS_SP.search(strings) or (file[-2:] != ".c" and _SETS_SP.search(_COMMENT.sub(" ", text)))
    )


def _memory_guard(name: str, needs: Needs) -> str:
    """Refuses a chip that is too small, even if it runs nothing else."""
    ram = (
        f"needs {needs.ram} bytes of RAM ({needs.stack} of stack, {needs.buffers} of operands and "
        f"result, {needs.static} of static data, {needs.caller} for its caller), and this AVR has"
    )
    has = "!defined(AVRKIT_EXTERNAL_RAM) && RAMEND - RAMSTART + 1"
    # `#error` cannot compute, so each usual size of RAM has its own.
    refusals = {
        **{
            f"{has} == {size}": f"{ram} {size}"
            for size in (512, 1024, 2048, 4096)
            if size < needs.ram
        },
        f"{has} < {needs.ram}": f"{ram} less",
        f"FLASHEND + 1 < {needs.flash}": f"needs {needs.flash} bytes of flash; this AVR has less",
    }
    return f"#ifdef __AVR_DEVICE_NAME__\n#include <avr/io.h>\n{_errors(name, refusals)}#endif\n"


def _errors(name: str, refusals: Mapping[str, str]) -> str:
    branches = (f'if {when}\n#error "{name} {why}."\n' for when, why in refusals.items())
    return f"#{'#el'.join(branches)}#endif\n"
