"""Parsing the command line. Exit status: 0 for success, 1 for a failure, 2 for bad usage."""

import argparse
import importlib
import io
import os
import re
import sys
from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path

from avrkit.errors import AvrkitError, InputError


def _parser() -> argparse.ArgumentParser:
    # No abbreviations: a later option must not change what an earlier command line means.
    parser = argparse.ArgumentParser(
        prog="avrkit",
        description="Big-number and modular multiplication on 8-bit AVR, and on the MSP430.",
        allow_abbrev=False,
    )
    parser.add_argument("--version", action="version", version=f"avrkit {version('avrkit')}")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    def command(name: str, handler: str, text: str, json: bool = True) -> argparse.ArgumentParser:
        sub = commands.add_parser(name, help=text, description=text, allow_abbrev=False)
        sub.set_defaults(handler=handler)
        if json:
            sub.add_argument("--json", action="store_true", help="report as JSON")
        return sub

    def choose_kernel(sub: argparse.ArgumentParser) -> None:
        sub.add_argument("name", metavar="NAME", help="a kernel from `avrkit list`")
        choose_size(sub)

    def choose_contract(sub: argparse.ArgumentParser) -> None:
        text = "what the file's kernel should compute, such as mul"
        sub.add_argument("--as", dest="contract", metavar="CONTRACT", help=text)
        text = "define a macro, as a C compiler does"
        sub.add_argument("-D", "--define", metavar="NAME[=V]", action="append", help=text)
        text = "a folder to look in for included files"
        sub.add_argument("-I", "--include", metavar="DIR", action="append", help=text)
        sub.add_argument("--entry", metavar="SYMBOL", help="its function, if it has several")
        text = "an argument in registers or at an address, or a preset register: a=r19:r18, r18=8"
        sub.add_argument("--at", metavar="NAME=PLACE", action="append", default=[], help=text)
        text = "operands and result are passed as C passes integers"
        sub.add_argument("--by-value", action="store_true", help=text)
        choose_size(sub)

    def choose_chip(sub: argparse.ArgumentParser) -> None:
        text = (
            "atmega128 (the default), atmega328p (Arduino Uno), atmega2560 (Arduino Mega), "
            "msp430f1611, msp430f5529, or ice40 (an FPGA)"
        )
        sub.add_argument("--chip", metavar="NAME", help=text)

    def choose_size(sub: argparse.ArgumentParser) -> None:
        choose_chip(sub)
        sub.add_argument(
            "--bits",
            metavar="N",
            help="the operands' size (default: 192, or what a field_* modulus needs)",
        )
        sub.add_argument(
            "--set",
            metavar="NAME=VALUE",
            action="append",
            default=[],
            help="a parameter from `avrkit list`, such as u=65356, d=4 or multiplier=16",
        )

    def choose_output(sub: argparse.ArgumentParser, kind: str, default: str = "") -> None:
        text = f"by default, {default}" if default else None
        sub.add_argument("-o", "--output", metavar=kind, type=Path, required=not default, help=text)
        sub.add_argument("--force", action="store_true", help="overwrite files that differ")

    text = "list the kernels, and the sizes that fit the chip"
    catalogue = command("list", "kernels.show_catalogue", text)
    choose_chip(catalogue)
    text = "list only the kernels for that multiplier, on the MSP430"
    catalogue.add_argument("--set", metavar="multiplier=N", action="append", default=[], help=text)
    catalogue.set_defaults(bits=None)

    run = command("run", "kernels.run", "run a kernel on the simulator")
    choose_kernel(run)
    run.add_argument("operands", nargs="+", metavar="OPERAND", help="decimal, or hex after 0x")

    plan = command("plan", "kernels.plan", "say how the field_* kernels reduce, and why")
    plan.add_argument("modulus", nargs="+", metavar="MODULUS", help="such as 2^255-19")
    plan.add_argument("--bits", metavar="N", help="the operands' size (default: the modulus's)")
    plan.add_argument("--shift", metavar="S", help="weigh only this shift (default: all)")

    export = command("export", "kernels.export", "write a kernel's .S, .h and .c, or Verilog")
    choose_kernel(export)
    choose_output(export, "DIR", "a folder with the function's name")
    export.add_argument(
        "--name",
        dest="symbol",
        metavar="SYMBOL",
        help="rename the function and its files, to link several exports",
    )
    export.add_argument(
        "--arduino", action="store_true", help="write an Arduino library for key exchange"
    )

    check = command("check", "verdicts.check", "test a kernel of your own against a contract")
    text = "assembly, C and object files to link, or one ELF program; or a circuit's name"
    check.add_argument("files", metavar="FILE", nargs="*", help=text)
    choose_contract(check)
    check.add_argument("--max-cycles", metavar="N", help="fail if it takes longer")
    check.add_argument("--variable-time", action="store_true", help="do not require constant time")
    check.add_argument("--waste", action="store_true", help="also list the cycles that could go")
    check.add_argument("--seed", metavar="N", default=0, help="choose other test inputs")

    prove = command("prove", "verdicts.prove", "prove a kernel right for every input")
    text = "a kernel from `avrkit list`, or files as for `check`"
    prove.add_argument("files", metavar="NAME|FILE", nargs="*", help=text)
    choose_contract(prove)
    prove.add_argument("--seconds", metavar="N", type=float, default=120, help="when to give up")
    prove.add_argument(
        "--variable-time",
        action="store_true",
        help="let branches depend on the operands: prove the result, and not constant time",
    )

    assign = command("assign", "coursework.assign", "write an assignment's notebooks")
    text = "a ready one, such as mul24, or a TOML file"
    assign.add_argument("assignment", metavar="ASSIGNMENT", help=text)
    text = "draw another size or modulus for a ready assignment"
    assign.add_argument("--variant", action="store_true", help=text)
    assign.add_argument("--chip", metavar="NAME", help="the chip, if the assignment names none")
    choose_output(assign, "DIR")

    lessons = command("lessons", "coursework.lessons", "write a copy of the lessons, to hand out")
    text = "leave out the exercises' solutions; their hints and checks stay"
    lessons.add_argument("--no-solutions", action="store_true", help=text)
    choose_output(lessons, "DIR")

    grade = command("grade", "coursework.grade", "mark a folder or zip of submissions")
    grade.add_argument("assignment", metavar="ASSIGNMENT", type=Path, help="its TOML file")
    text = "a download from Moodle or Canvas, or a file or folder for each student"
    grade.add_argument("folder", metavar="FOLDER|ZIP", type=Path, help=text)
    grade.add_argument("--chip", metavar="NAME", help="the chip, if the assignment names none")
    choose_output(grade, "CSV")

    bench = command("bench", "bench.bench", "measure every kernel, and the simulator's speed")
    bench.add_argument("-o", "--output", metavar="CSV", type=Path, help="also write the table")
    bench.add_argument("--force", action="store_true", help="overwrite a file that differs")

    lab = command("lab", "lab.lab", "copy the notebooks that DIR lacks, and open it", json=False)
    lab.add_argument("folder", metavar="DIR", type=Path)
    lab.add_argument("options", nargs=argparse.REMAINDER, help="passed on to JupyterLab")

    doctor = command("doctor", "tools.doctor", "say what is missing, and how to get it")
    setup = command("setup", "tools.setup", "fetch the tools that are missing", json=False)
    for each in (doctor, setup):
        each.add_argument("--chip", metavar="NAME", help="whose tools (by default, the AVR's)")
    return parser


def _parse(words: list[str]) -> argparse.Namespace:
    """As for avr-gcc, files may stand among the options."""
    parser = _parser()
    if any("modulus=" in word for word in words):
        from avrkit.spec.moduli import rejoin_formulas  # It loads gmpy2, which most need not.

        words = rejoin_formulas(words)
    arguments, rest = parser.parse_known_args(words)
    takes_files = hasattr(arguments, "files")
    if strange := [word for word in rest if word.startswith("-") or not takes_files]:
        parser.error(f"unrecognized arguments: {' '.join(strange)}")
    if takes_files:
        arguments.files += rest
    return arguments


def main(argv: Sequence[str] | None = None) -> int:
    words = sys.argv[1:] if argv is None else argv
    # argparse would take -0x5 for an option. A space makes it an operand, with its own error.
    arguments = _parse([re.sub(r"^(?=-\d)", " ", word) for word in words])
    if isinstance(sys.stdout, io.TextIOWrapper):  # A name may not fit the terminal's encoding.
        sys.stdout.reconfigure(errors="backslashreplace")
    module, function = arguments.handler.split(".")
    try:
        # Imported late, so that `doctor` and `setup` start quickly and need only Python.
        handler = getattr(importlib.import_module(f"avrkit.cli.{module}"), function)
        status: int = handler(arguments)
        sys.stdout.flush()
    except AvrkitError as error:
        print(f"avrkit: {error}", file=sys.stderr)
        return 2 if isinstance(error, InputError) else 1
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:  # The reader, such as `head`, has all that it wants.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    return status
