"""The `%%avr` and `%%msp430` cell magics. A first line takes the options of `avrkit check`."""

import argparse
import re
import shlex
from collections.abc import MutableMapping
from pathlib import Path
from typing import Any, NoReturn

from avrkit.course.exercise import watch_cells
from avrkit.errors import BuildError, InputError, KernelFault

_SNIPPETS = {"avr": "r16=200 r17=100", "msp430": "r4=200 r5=100"}  # By magic: an example.
_NOT_A_SNIPPET = (
    "This cell ran as a snippet, in which every register starts as zero. If it is a kernel, add "
    "`--as` and `--bits` to its first line, as in `%%{} mine --as mul --bits 16`."
)
_KEYWORDS = ("entry", "name", "chip", "at", "by_value", "define", "include")  # Of `build`.
_FILE = re.compile(r"[^=]*\.[A-Za-z]+")
_NBGRADER_STUB = re.compile(r"^[ \t]*raise NotImplementedError\b.*", re.MULTILINE)


def _misuse(magic: str, cause: str) -> InputError:
    return InputError(
        f"%%{magic}: {cause}. Write `%%{magic} NAME --as CONTRACT --bits N` for a kernel, or "
        f"`%%{magic} {_SNIPPETS[magic]}` for a snippet. `%%{magic}?` lists the options."
    )


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise _misuse(self.prog, message)


def read_options(line: str, magic: str = "avr") -> argparse.Namespace:
    """`name` is the variable to set, `files` are to link, and `settings` the NAME=VALUE pairs."""
    from avrkit.spec.moduli import rejoin_formulas

    parser = _Parser(magic, add_help=False, allow_abbrev=False)
    parser.add_argument("words", nargs="*")
    parser.add_argument("--as", dest="contract")
    for option in ("--bits", "--entry", "--max-cycles", "--seed", "--chip"):
        parser.add_argument(option)
    for repeated in ("--set", "--at"):
        parser.add_argument(repeated, action="append", default=[])
    parser.add_argument("-D", "--define", action="append", default=[])
    parser.add_argument("-I", "--include", action="append", default=[])
    for switch in ("--variable-time", "--no-check", "--by-value"):
        parser.add_argument(switch, action="store_true")
    try:
        words = shlex.split(re.sub("–(?=[DI])", "-", line).replace("–", "--"), comments=True)
    except ValueError as error:
        parser.error(str(error).lower())
    options = parser.parse_intermixed_args(rejoin_formulas(words))
    options.files = [word for word in options.words if _FILE.fullmatch(word)]
    names = [word for word in options.words if "=" not in word and word not in options.files]
    if len(names) > 1 or not all(map(str.isidentifier, names)):
        parser.error(f"{' '.join(names)!r} is not one variable's name")
    options.name = names[0] if names else None
    pairs = [word for word in options.words if "=" in word] + options.set
    options.settings = {key: value for key, _, value in (pair.partition("=") for pair in pairs)}
    return options


def cell_source(body: str) -> str:
    """What to build, with the line numbers that the editor shows: the magic is line 1."""
    if _NBGRADER_STUB.search(body):
        raise BuildError(
            "The kernel is not written yet. Put it in place of `raise NotImplementedError()`."
        )
    return "\n" + body


def run_cell(
    line: str, body: str, namespace: MutableMapping[str, Any], magic: str = "avr"
) -> object:
    from avrkit.api.own import build
    from avrkit.api.snippet import snippet

    options = read_options(line, magic)
    name, settings = options.name, options.settings
    if clash := settings.keys() & {"source", "contract", "bits", *_KEYWORDS} - {"chip"}:
        raise _misuse(magic, f"{clash.pop()}= is no setting")
    if name and _is_avrkit(namespace.get(name)):
        # If this cell fails to build, later ones must not test its last version.
        del namespace[name]
    options.chip = _chip(settings.pop("chip", options.chip), magic)
    source = cell_source(body)
    made: Any
    shown: object
    if options.contract is None and options.bits is None and not (options.at or options.by_value):
        if options.files or options.define or options.include:
            raise _misuse(magic, "files, -D and -I are for a kernel, not a snippet")
        if memory := settings.get("memory"):
            settings["memory"] = namespace.get(memory, memory)
        try:
            made = shown = snippet(source, chip=options.chip, **settings)
        except KernelFault as fault:
            if settings:
                raise
            advice = _NOT_A_SNIPPET.format(magic)
            raise KernelFault(f"{fault} {advice}", fault.reason, fault.line) from None
    else:
        contract = _contract(options.contract or "mul", namespace)
        how = {key: getattr(options, key) for key in _KEYWORDS}
        files: list[str | Path] = [source, *map(Path, options.files)]
        made = shown = build(files, contract, options.bits, **how | settings)
    if name:
        namespace[name] = made
    if hasattr(made, "check") and not options.no_check:
        is_timed = not options.variable_time
        shown = made.check(
            max_cycles=options.max_cycles, constant_time=is_timed, seed=options.seed or 0
        )
    return shown


def _chip(given: str | None, magic: str) -> str:
    """`%%avr` takes any chip, and `%%msp430` only its own."""
    from avrkit.targets.chips import FAMILIES, family, find_chip

    chip = FAMILIES[magic] if given is None else find_chip(given)
    if magic not in ("avr", family(chip)):
        raise InputError(
            f"%%{magic}: The {chip.label} is no {magic.upper()}. Leave out --chip, or start the "
            f"cell with %%{family(chip)}."
        )
    return chip.name


def _is_avrkit(value: object) -> bool:
    return type(value).__module__.startswith("avrkit.")


def _contract(word: str, namespace: MutableMapping[str, Any]) -> Any:
    """One of ours, or else the notebook's function of that name."""
    from avrkit.spec.named_contracts import is_contract

    return namespace[word] if not is_contract(word) and callable(namespace.get(word)) else word


def register(shell: Any) -> None:
    def avr(line: str, cell: str) -> object:
        """Build the cell's AVR assembly or C, run it on simavr, and show the verdict.

        %%avr [NAME] --as CONTRACT --bits N     a kernel, kept in the variable NAME
            --as             a contract, or a Python function of yours that gives the right result
            FILE...          sources and object files to link with the cell, such as core.S
            -D NAME[=VALUE]  define a macro, as avr-gcc does
            -I FOLDER        look there too for included files
            --entry SYMBOL   the function to call, where the cell has several
            --set KEY=VALUE  a parameter of the contract, such as u=65356 or result_bits=64
            --at NAME=PLACE  an argument in registers or at an address: a=r19:r18, z=0x200, b=[X];
                             or a preset register: r18=8
            --by-value       operands and result are passed as C passes integers
            --chip NAME      atmega128, atmega328p or atmega2560
            --max-cycles N   fail if it takes longer
            --variable-time  do not require constant time
            --seed N         choose other test inputs
            --no-check       only build it

        %%avr [NAME] r16=200 X=0x100 carry=1    a snippet, shown step by step
            memory=VARIABLE  bytes by their address, such as {0x100: [1, 2, 3]}
        """
        return run_cell(line, cell, shell.user_ns)

    def msp430(line: str, cell: str) -> object:
        """Build the cell's MSP430 assembly or C, run it, and show the verdict.

        %%msp430 [NAME] --as CONTRACT --bits N  a kernel, with z in r12 and its operands from r13
            --chip NAME          msp430f1611 (the default) or msp430f5529
            --set multiplier=16  refuse products of 32 bits
            --at NAME=PLACE      an argument in registers or at an address: a=r15:r14, z=0x1200,
                                 b=[r10]; or a preset register: r11=8
            The other options are those that `%%avr?` lists.

        %%msp430 [NAME] r4=200 r5=100 carry=1   a snippet, shown step by step
            memory=VARIABLE      words by their address, such as {0x1100: [1, 2, 3]}

        MPY, MAC, OP2, RESLO, RESHI, SUMEXT and the multiplier's other registers are known by name.
        """
        return run_cell(line, cell, shell.user_ns, "msp430")

    if not shell.find_cell_magic("avr"):
        watch_cells(shell)
    for magic in (avr, msp430):
        shell.register_magic_function(magic, "cell")
