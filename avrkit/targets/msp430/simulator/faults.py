"""Saying why the guard stopped a kernel, at which line, and what to do about it."""

from avrkit.errors import KernelFault
from avrkit.machine.faults import BALANCE, common_cause, leaving
from avrkit.machine.layout import Layout
from avrkit.machine.outcome import Outcome, Stop
from avrkit.targets.msp430.chips import (
    MSP430F1611,
    MSP430F5529,
    PC,
    SP,
    Msp430Chip,
    multiplier_addresses,
)
from avrkit.targets.msp430.instructions import Form, Instruction, Mode, decode
from avrkit.targets.msp430.program import Msp430Program
from avrkit.targets.msp430.simulator.core import multiplier_state

_RESULTS = {"RESLO": 0, "RESHI": 1, "SUMEXT": 4, "MPY32CTL0": 4} | {f"RES{k}": k for k in range(4)}


def explain(outcome: Outcome, program: Msp430Program, layout: Layout) -> KernelFault:
    pc = outcome.culprit(program.code).pc
    instruction = program.instruction(pc)
    shown = f"`{program.quote(pc)}`" if instruction else f"the word {program.words[pc]:#06x}"
    if outcome.stop is Stop.OUTSIDE_CODE:
        cause = leaving(program.action(pc).kind)
    elif outcome.stop is Stop.INVALID:
        cause = _invalid(int(program.words[pc]), program)
    else:
        cause = _particular(outcome, instruction, program, layout) if instruction else ""
        cause = cause or common_cause(outcome, layout)
    line = program.line(pc)
    return KernelFault(f"{line}: {shown} {cause}", outcome.stop.name.lower(), line)


def _invalid(word: int, program: Msp430Program) -> str:
    chip, found = program.chip, decode([word])
    if found and not found.exists_on(chip):
        return (
            f"is `{found}`, which only the MSP430X has. Write it out, or give --chip "
            f"{MSP430F5529.name}."
        )
    if word >> 12 == 0xA:
        return "is `dadd`, and decimal sums are not modelled. Use `addc`."
    if word == 0x1300:
        return "is `reti`, but a kernel is no interrupt handler. End it with `ret`."
    if chip.is_extended and not found and (word < 0x1000 or 0x1340 <= word < 0x2000):
        return (
            "is an MSP430X instruction for 20 bits, or a prefix such as `rpt`. Only pushm, popm, "
            "rlam, rram, rrum and rrcm are modelled, on words. Use the 16-bit instructions, with "
            "`call` and `ret`, and keep data out of the code's path."
        )
    return f"is no whole instruction of the {chip.label}. Keep data out of the code's path."


def _particular(
    outcome: Outcome, instruction: Instruction, program: Msp430Program, layout: Layout
) -> str:
    """Empty for a fault that any target may have."""
    address, chip = outcome.address, program.chip
    port = {at: name for name, at in multiplier_addresses(chip).items()}.get(address & ~1, "")
    match outcome.stop:
        case Stop.UNDEFINED if instruction.is_undefined:
            return (
                "uses pc, sp, sr, r3 or a constant in a way that the manuals leave open, or on "
                "which chips differ. Work in one of r4 to r15."
            )
        case Stop.UNDEFINED:
            return _misuse(port, instruction)
        case Stop.TOO_EARLY:
            return _too_early(port, outcome, instruction, program)
        case Stop.MIXED_WIDTHS if port.startswith("RES"):
            return (
                f"reads {port}, but the last product was of 16 by 16 bits. Its result is in RES0, "
                "RES1 and SUMEXT alone."
            )
        case Stop.MIXED_WIDTHS:
            return (
                "adds a product to a sum that products of another width made, and the result is "
                "unpredictable. Use one width in a sum, or first write each word of the sum anew: "
                "RES0 and RES1 for 16 by 16 bits, and RES0 to RES3 for any wider product."
            )
        case Stop.ODD_ADDRESS:
            return _odd(address, instruction, layout)
        case Stop.IO | Stop.BAD_LOAD | Stop.BAD_STORE if misplaced := _other_chips(address, chip):
            return misplaced
        case Stop.IO:
            return (
                f"touches address {address:#x}, among the peripherals. A kernel may use only the "
                f"multiplier, at {chip.multiplier:#x}. Check the pointer, and that a constant has "
                "its #."
            )
        case Stop.SYSTEM:
            return "sets a bit of sr that stops a clock. Change only C, Z, N, V and GIE."
        case Stop.BAD_FLASH_LOAD:
            return f"would load from address {address:#x}, outside the program. Check the pointer."
        case Stop.STACK_UNDERFLOW:
            return (
                f"would move SP to {address:#x}, above the {layout.stack.stop:#x} at which it "
                f"started, and so disturb the caller's stack. {BALANCE}"
            )
    return ""


def _misuse(port: str, instruction: Instruction) -> str:
    if instruction.is_byte:
        return f"touches one byte of {port}, which is not modelled. Move a whole word."
    if port == "SUMEXT":
        return "writes SUMEXT, which can only be read. Each product sets it anew."
    if port == "OP2H":
        return "writes OP2H, but no write to OP2L has started a product. Write OP2L first."
    return "turns on fractions or saturation, which are not modelled. Leave those bits clear."


def _too_early(
    port: str, outcome: Outcome, instruction: Instruction, program: Msp430Program
) -> str:
    unit = multiplier_state(outcome.state)
    if unit["awaits_op2h"]:
        return f"touches {port} between the writes to OP2L and OP2H. Write OP2H first."
    source, (from_cycle, to_cycle) = instruction.source, instruction.read_cycles
    is_source = bool(source) and program.address_of(source, outcome.state) == outcome.address
    ready = int(unit["ready"][_RESULTS.get(port, 4)])
    early = ready - (from_cycle if is_source else to_cycle)
    if port in _RESULTS and early > 0 and (is_source or instruction.op.reads_target):
        is_indirect = source and is_source and source.mode in (Mode.INDIRECT, Mode.INCREMENT)
        return (
            f"reads {port} {_cycles(early)} before the multiplier has it. Put other work, or "
            "`nop`, before it" + f", or read it as &{port}" * bool(is_indirect and early == 1) + "."
        )
    early = int(unit["ready"][4]) - instruction.cycles_on(program.chip)
    return (
        f"writes {port} {_cycles(early)} before the multiplier has finished, and would spoil its "
        "product. Put other work before it, or set MPY32CTL0 to 0x100, which makes writes wait."
    )


def _cycles(count: int) -> str:
    return f"{count} cycle{'s' * (count != 1)}"


def _odd(address: int, instruction: Instruction, layout: Layout) -> str:
    if instruction.writes(SP) and instruction.op.form is Form.DOUBLE:
        return f"meets the odd address {address:#x}. Move SP by whole words of 2 bytes."
    if instruction.is_return:
        return f"returns to the odd address {address:#x}. {BALANCE}"
    if instruction.writes(PC) or instruction.op.mnemonic == "call":
        return f"meets the odd address {address:#x}. To lead to a label, write #label."
    return (
        f"would use a word at the odd address {address:#x}, which the chip would round down. "
        "Offsets count bytes: word i of a buffer lies at 2*i. Check the pointer and its offset."
    )


def _other_chips(address: int, chip: Msp430Chip) -> str:
    """Empty unless the address is in the other chip's multiplier."""
    other = MSP430F1611 if chip.is_extended else MSP430F5529
    name = {at: name for name, at in multiplier_addresses(other).items()}.get(address, "")
    return name and (
        f"touches address {address:#x}. That is {name} on the {other.label}, but this chip's "
        f"multiplier is at {chip.multiplier:#x}. Use its registers by name, or give --chip "
        f"{other.name}."
    )
