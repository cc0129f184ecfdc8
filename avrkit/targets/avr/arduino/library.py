"""A curve's kernels as a library in the Arduino IDE's format, with keys in their standard bytes."""

import textwrap
from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path
from string import Template
from tempfile import TemporaryDirectory
from typing import Literal, NamedTuple

from avrkit.host import toolchain
from avrkit.machine.chip import Chip
from avrkit.machine.routine import Call
from avrkit.sources.tool_runs import run_tool
from avrkit.spec.curves.contracts import X25519, CurveContract
from avrkit.targets.avr.c_text import byte_lines
from avrkit.targets.avr.chips import CHIPS
from avrkit.targets.avr.export import needs_of
from avrkit.targets.avr.export_guards import Needs, guarded
from avrkit.targets.avr.renaming import renamed, require_free_name
from avrkit.targets.avr.toolchain.build import CODE_FLAGS, build
from avrkit.targets.exports.c_text import NOTICE, is_ours
from avrkit.targets.exports.names import Texts
from avrkit.targets.kernel import Kernel

_UNO, _MEGA = CHIPS["atmega328p"], CHIPS["atmega2560"]
_UNO_CLOCK_HZ = 16_000_000
_SEPARATELY = "-ffunction-sections"  # So the linker drops a kernel that the sketch never calls.
_SMALL = " This curve is TOO SMALL for new use."


class Linked(NamedTuple):
    kernel: Kernel
    sample: Call


class _Format(NamedTuple):
    """How a standard writes keys, and what the header says of it."""

    wrapper: str
    byte_order: Literal["little", "big"]
    formats: str
    key_pair_fails: str
    secret_fails: str


_RFC_7748 = _Format(
    "rfc7748.c",
    "little",
    "Keys and secrets are the strings of RFC 7748, which OpenSSL calls raw keys.",
    "Any bytes make a key, so it never fails.",
    "2 means that their public key has a small order.",
)
_SEC_1 = _Format(
    "sec1.c",
    "big",
    "Keys and secrets are as in SEC 1, with the most significant byte first. A public key is "
    "uncompressed: the byte 4, then x, then y. The secret is the x of the shared point.",
    "Or 1, if the bytes are zero or not below the curve's order: draw new ones.",
    "1 means a bad private key, and 2 that their public key is compressed or is no point of the "
    "curve.",
)


def library_files(
    sources: Texts, secret: Linked, key_pair: Linked, name: str | None
) -> dict[str, str]:
    """The text of each file, by its path. `secret` multiplies any point, and `key_pair` at least
    the generator. They may be one kernel. `sources` has both, and their field kernels.
    """
    contract, chip = secret.sample.routine.contract, secret.sample.routine.program.chip
    assert isinstance(contract, CurveContract)
    is_x25519 = isinstance(contract, X25519)
    form = _RFC_7748 if is_x25519 else _SEC_1
    are_ours = [is_ours(file, secret.kernel) and is_ours(file, key_pair.kernel) for file in sources]
    variable_base, fixed_base = secret.kernel.name, key_pair.kernel.name
    if name is None:
        name = contract.name if is_x25519 else contract.curve.prefix
        library = f"avrkit_{name}"
    else:
        require_free_name(name, chip)
        library, variable_base = name, f"{name}_kernel"
        fixed_base = f"{variable_base}_{fixed_base}"
        sources = renamed(sources, secret.kernel.name, variable_base, chip)

    program = build(sources, chip)
    most = max((needs_of([each.sample]) for each in (secret, key_pair)), key=lambda x: x.ram)
    copies = 0 if is_x25519 else most.buffers  # The wrapper reverses each into one of its own.
    needs = Needs(program.flash_bytes, most.static, most.stack + copies, most.buffers, most.caller)
    kernels = guarded(library, _assembled(sources), (), program, needs)

    n = contract.n_bytes
    values = {
        "name": name,
        "NAME": name.upper(),
        "library": library,
        "curve": contract.curve.name,
        "n": n,
        "public_bytes": n if is_x25519 else 1 + 2 * n,
        "variable_base": variable_base,
        "fixed_base": fixed_base,
        "formats": _paragraph(form.formats + _SMALL * (contract.bits < 256)),
        "key_pair_fails": form.key_pair_fails,
        "secret_fails": _paragraph(form.secret_fails),
        "costs": _paragraph(_costs(key_pair.sample, secret.sample, needs)),
        "expected": byte_lines(_test_secret(contract, form)),
    }

    def filled(template: str) -> str:
        text = Path(__file__).with_name(template).read_text(encoding="utf-8")
        return NOTICE + Template(text).substitute(values)

    return {
        "library.properties": _properties(library, contract),
        f"src/{library}.h": filled("library.h"),
        f"src/{library}.c": filled(form.wrapper),
        **{
            f"src/{file}": NOTICE * is_licensed + text
            for (file, text), is_licensed in zip(kernels.items(), are_ours, strict=True)
        },
        "examples/KeyExchange/KeyExchange.ino": filled("KeyExchange.ino"),
    }


def _paragraph(text: str) -> str:
    return textwrap.indent(textwrap.fill(text, 93), " " * 3)


def _assembled(sources: Texts) -> dict[str, str]:
    """With each C file compiled to assembly, in the same order.

    The IDE has a compiler and options of its own, and C does not promise constant time.
    """
    texts = {}
    for file, text in sources.items():
        if file.endswith(".c"):
            short, long = (_assembly(sources, file, chip) for chip in (_UNO, _MEGA))
            # The compiler may make room on the stack by a call, whose size depends on the chip.
            either = f"#ifdef __AVR_3_BYTE_PC__\n{long}#else\n{short}#endif\n"
            origin = "/* Compiled from C, which `avrkit export` writes without --arduino. */\n"
            texts[f"{file[:-2]}.S"] = origin + (short if short == long else either)
        else:
            texts[file] = text
    return texts


def _assembly(sources: Texts, file: str, chip: Chip) -> str:
    gcc = toolchain.avr_gcc()
    with TemporaryDirectory() as folder:
        for each, text in sources.items():
            Path(folder, each).write_bytes(text.encode())
        options = (f"-mmcu={chip.name}", *CODE_FLAGS, _SEPARATELY, "-S", "-o", "+.s")
        run_tool([gcc.path, *options, file], Path(folder), gcc.env, None)
        return Path(folder, "+.s").read_text(encoding="utf-8")


def _costs(key_pair: Call, secret: Call, needs: Needs) -> str:
    def time(call: Call) -> str:
        return f"{call.cycles} cycles ({call.cycles / _UNO_CLOCK_HZ:.2f} s at 16 MHz)"

    return (
        f"On a simulated {secret.routine.program.chip.label}, the kernel of a key pair takes "
        f"{time(key_pair)}, and that of a shared secret {time(secret)}. Interrupts may run "
        f"meanwhile. The kernels take {needs.flash} bytes of flash, and a call about {needs.stack} "
        "of stack. The IDE's report of free memory leaves the stack out."
    )


def _test_secret(contract: CurveContract, form: _Format) -> bytes:
    """What the example's self-test must find, by gmpy2."""
    n, generator = contract.n_bytes, contract.curve.generator[: contract.n_coordinates]
    value = contract.join(generator)
    for key in (range(1, 1 + n), range(1 + n, 1 + 2 * n)):
        value = contract.expected((int.from_bytes(key, form.byte_order), value))
    return int(value % 256**n).to_bytes(n, form.byte_order)


def _properties(library: str, contract: CurveContract) -> str:
    lines: Sequence[str] = (
        f"name={library}",
        f"version={version('avrkit')}",
        "author=The avrkit authors",
        "maintainer=The avrkit authors",
        f"sentence=Key exchange on {contract.curve.name}, in constant time.",
        "paragraph=You provide the random bytes. Not audited; no defence against power analysis.",
        "category=Data Processing",
        "url=",
        "architectures=avr",
        f"includes={library}.h",
    )
    return "\n".join(lines) + "\n"
