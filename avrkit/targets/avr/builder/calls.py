"""`call`: one kernel calls another, whose instructions are copied in after its own."""

import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from avrkit.machine.entry import AS_C
from avrkit.machine.routine import Routine
from avrkit.spec.contracts import Argument, Role
from avrkit.targets.avr.builder.asm import Asm, Callee
from avrkit.targets.avr.builder.memory import Cell, argument, buffer_of, live_registers
from avrkit.targets.avr.builder.misuse import misuse, shown
from avrkit.targets.avr.convention import CALLEE_SAVED, argument_places
from avrkit.targets.avr.instructions import Effect
from avrkit.targets.avr.program import AvrProgram
from avrkit.targets.listing import Line

_LEAD_ELSEWHERE = (Effect.JUMP, Effect.CALL, Effect.BRANCH)
_USE_FIXED_ADDRESSES = ("lpm", "elpm", "ijmp", "icall", "eijmp", "eicall")


class _Address(NamedTuple):
    """A buffer's address: that in a pair of registers, plus a distance."""

    name: str
    low: int  # The even register of the pair.
    distance: int


def call(asm: Asm, kernel: Any, *buffers: Sequence[Cell] | str) -> None:
    """Call a kernel from `avrkit.load` or `avrkit.build`. Changes C, T, r0 and r1.

    Give its buffers in order, z first: each as cells, or as the name of one of this kernel's own
    buffers whose address is still in its registers. Its other arguments are filled in.

    All registers that are taken keep their values, and pointers their places. Those that the callee
    may change are pushed and popped, at 4 cycles each, so release first what is no longer needed.
    """
    routine = _routine_of(kernel)
    contract = routine.contract
    if len(buffers) != len(contract.buffers):
        names = ", ".join(buffer.name for buffer in contract.buffers)
        raise misuse(f"{kernel.name} takes the buffers {names}; give those, not {len(buffers)}.")
    given = dict(zip(contract.buffers, buffers, strict=True))
    addresses = {wanted: _address(asm, kernel.name, wanted, each) for wanted, each in given.items()}
    _refuse_overlap(kernel.name, addresses)
    label = _copy_in(asm, kernel, routine)

    read = kernel.internals.entry.arguments_read(contract)
    places = {each: to for each, to in argument_places(contract.arguments).items() if each in read}
    written = {number for numbers in places.values() for number in numbers}
    changed = written | set(range(32)).difference(CALLEE_SAVED)
    saved = [register for register in asm.pool.held() if register.number in changed]
    asm.pool.ever_taken |= written
    with asm.phase("call"):
        for register in saved:
            asm.push(register)
        _pass_addresses(asm, {places[each][0]: address for each, address in addresses.items()})
        for setting in (each for each in places if each.role is Role.SETTING):
            values = setting.value.to_bytes(setting.n_bytes, "little")
            for number, value in zip(places[setting], values, strict=True):
                _set(asm, number, value, setting.name)
        asm.emit("clr  r1")
        asm.emit(f"call {label}")
        for register in reversed(saved):
            asm.pop(register)


def _routine_of(kernel: Any) -> Routine:
    """Refuses a kernel whose machine code would not work in another place, or on another chip."""
    routine = getattr(getattr(kernel, "internals", None), "routine", None)
    if not isinstance(routine, Routine):
        name = kernel if isinstance(kernel, str) else "karatsuba"
        raise misuse(f"call needs a kernel, not {shown(kernel)}; give avrkit.load({name!r}, bits).")
    if kernel.internals.entry.is_c or not kernel.internals.source.standalone:
        raise misuse(
            f"{kernel.name} is compiled C or an ELF file, whose code suits only one chip; call a "
            "kernel that is generated, or written in assembly."
        )
    if routine.placement is not AS_C:
        raise misuse(f"{kernel.name} is not called as C calls it; build it without at or by_value.")
    return routine


def _address(asm: Asm, callee: str, wanted: Argument, given: Sequence[Cell] | str) -> _Address:
    if isinstance(given, str):
        address = _Address(given, argument(asm, given)[0].number, 0)
        n_bytes = next(each.n_bytes for each in asm.contract.buffers if each.name == given)
    else:
        first = buffer_of(wanted.name, given)[0]
        low = live_registers(asm, first.pointer)[0]
        address = _Address(first.name, low.number, first.offset - first.pointer.at)
        n_bytes = len(given)
    if n_bytes != wanted.n_bytes:
        raise misuse(
            f"{callee}'s {wanted.name} has {wanted.n_bytes} bytes, but is given {n_bytes}; give "
            "that many cells, or load the kernel at another size."
        )
    return address


def _refuse_overlap(callee: str, addresses: dict[Argument, _Address]) -> None:
    (result, z), *inputs = addresses.items()
    for other, address in inputs:
        if address.low == z.low and -other.n_bytes < address.distance - z.distance < result.n_bytes:
            raise misuse(f"{callee}'s z overlaps its {other.name}; give z cells of its own.")


def _pass_addresses(asm: Asm, moves: dict[int, _Address]) -> None:
    """Put each address in the pair from its key up, and overwrite none that is yet to be moved."""
    left = {to: address for to, address in moves.items() if to != address.low}
    while left:
        needed = {address.low for address in left.values()}
        if (to := next((each for each in left if each not in needed), None)) is None:
            to = next(iter(left))  # They form a ring, which r1:r0 breaks.
            asm.emit(f"movw r0, r{to}")
            left = {k: v._replace(low=0) if v.low == to else v for k, v in left.items()}
        address = left.pop(to)
        asm.emit(f"movw r{to}, r{address.low}", f"&{address.name}")
    for to, address in moves.items():
        if address.distance:
            # A contract has at most five buffers, so these lie within r16-r25, as `subi` needs.
            asm.emit(f"subi r{to}, {-address.distance & 0xFF}", f"&{address.name}")
            asm.emit(f"sbci r{to + 1}, {-address.distance >> 8 & 0xFF}")


def _set(asm: Asm, number: int, value: int, name: str) -> None:
    """`ldi` reaches only r16-r31, so for a lower register the value passes through r30."""
    asm.emit(f"ldi  r{number if number >= 16 else 30}, {value}", name)
    if number < 16:
        asm.emit(f"mov  r{number}, r30")


def _copy_in(asm: Asm, kernel: Any, routine: Routine) -> str:
    """The label of the kernel's copy. All calls of the same machine code share one."""
    program = routine.program
    assert isinstance(program, AvrProgram)
    for label, callee in asm.callees.items():
        if callee.code == (program.flash, routine.entry):
            return label
    name = re.sub(r"[^A-Za-z0-9]+", "_", kernel.name)
    label = f"callee{len(asm.callees) + 1}_{name}"
    # Two kernels may each have a file of one name, so the copy's files lie in a folder.
    texts = {f"{name}/{file}": text for file, text in kernel.internals.source.written.items()}
    lines = list(_lines(program, routine.entry, label, name))
    asm.callees[label] = Callee((program.flash, routine.entry), lines, texts)
    return label


def _lines(program: AvrProgram, entry: int, label: str, name: str) -> Iterator[Line]:
    """The instructions that the entry leads to, with labels for addresses, in phases of `name`."""
    found, targets, unread = {}, {}, [entry]
    while unread:
        if (pc := unread.pop()) in found:
            continue
        instruction = program.instruction(pc) if pc in program.code else None
        if not instruction or program.static_data or instruction.mnemonic in _USE_FIXED_ADDRESSES:
            raise misuse(
                f"{name} cannot be copied to another address, for it has static data or a table, "
                "jumps through Z, or does not return; call another kernel."
            )
        found[pc] = instruction
        unread += program.successors(pc)
        if instruction.op.effect in _LEAD_ELSEWHERE:
            targets[pc] = unread[-1]
        if instruction.op.effect is Effect.CALL:
            unread.append(pc + instruction.op.words)

    def line(text: str, pc: int) -> Line:
        file, _, number = program.line(pc).rpartition(":")
        phase = (name.replace("_", " "), *program.phase(pc))
        return Line(text, phase, f"{name}/{file}", int(number) if number.isdigit() else 0)

    if entry != min(found):
        yield line(f"        jmp  {label}_{entry}", entry)
    labelled = {*targets.values(), *([entry] if entry != min(found) else [])}
    for pc, instruction in sorted(found.items()):
        if pc in labelled:
            yield line(f"{label}_{pc}:", pc)
        mnemonic, _, operands = str(instruction).partition(" ")
        text = f"{mnemonic:<4} {f'{label}_{targets[pc]}' if pc in targets else operands}"
        yield line(f"        {text:<20}; {program.line(pc)}", pc)
