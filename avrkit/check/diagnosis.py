"""Turning a wrong result into a lesson: small operands, the byte, the line, and a likely cause."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence

import numpy as np

from avrkit.arith.contracts import Operation
from avrkit.check.trials import CALL_CYCLES, Trial
from avrkit.errors import KernelFault
from avrkit.isa.table import Effect, Group
from avrkit.machine.routine import Call
from avrkit.machine.trace import Trace

_SIMPLE_BYTES = (0x00, 0x01, 0x02, 0x10, 0x80, 0xFF)  # Simplest first.
_SHRINKING_CYCLES = 8_000_000

_MOST_STEPS = 300_000  # Of a trace that is searched for a line to blame.
_MOST_SUSPECTS = 2
_NEIGHBOURS = 32


def diagnose(trial: Trial, wrong: Call, right: Sequence[Call], max_cycles: int) -> list[str]:
    """Sentences on a call that gave a wrong result. `right` are some calls that did not."""
    routine, contract = wrong.routine, wrong.routine.contract
    # Right calls that are much like the wrong one. They clear carries that are rare but harmless.
    neighbours: deque[Call] = deque(maxlen=_NEIGHBOURS)

    def failing(other: Trial) -> Call | None:
        if contract.refusal(other.operands):
            return None
        try:
            call = other.on(routine, max_cycles)
        except KernelFault:
            return None
        if not call.is_right:
            return call
        neighbours.append(call)
        return None

    if bool(wrong.status) != bool(contract.objection(wrong.operands)):
        return wrong_result(wrong)
    hints = list(_byte_order(wrong, max_cycles))
    if trial.addresses and not failing(trial._replace(addresses=None)):
        places = ", ".join(f"{name} at {at:#x}" for name, at in trial.addresses.items())
        hints.append(
            f"It fails with {places}, but not with the buffers elsewhere. They may lie anywhere, "
            "across a 256-byte page too, and two operands may be the same buffer."
        )
    else:
        wrong = _shrunk(wrong, lambda x: failing(Trial(x, trial.noise))) if not hints else wrong
    return wrong_result(wrong) + (hints or list(_lost_carries(wrong, [*right, *neighbours])))


def wrong_result(call: Call) -> list[str]:
    """What a wrong call gave and should have given, and where its first wrong byte came from."""
    objection = call.routine.contract.objection(call.operands)
    if bool(call.status) != bool(objection):
        right_status = f"should refuse them. {objection}" if objection else "should return 0."
        return [f"For {_operands(call)}, it returns {call.status}, but {right_status}"]
    wanted = nearest_right_result(call)
    return [_numbers(call, wanted), _first_wrong_byte(call, wanted)]


def _shrunk(call: Call, failing: Callable[[tuple[int, ...]], Call | None]) -> Call:
    """A failing call whose operands have as many zero bytes, then simple bytes, as can be found."""
    contract = call.routine.contract
    tries = _SHRINKING_CYCLES // (call.cycles + CALL_CYCLES)
    lengths = [1 << k for k in reversed(range(contract.n_bytes.bit_length()))]
    for length, byte in [(n, 0) for n in lengths] + [(1, byte) for byte in _SIMPLE_BYTES]:
        for which, operand in enumerate(contract.operands):
            for start in reversed(range(0, operand.n_bytes, length)):
                digits = bytearray(call.operands[which].to_bytes(operand.n_bytes, "little"))
                old = digits[start : start + length]
                if set(old) <= set(_SIMPLE_BYTES[: _SIMPLE_BYTES.index(byte) + 1]):
                    continue
                if (tries := tries - 1) < 0:
                    return call
                digits[start : start + length] = bytes([byte]) * len(old)
                operands = list(call.operands)
                operands[which] = int.from_bytes(digits, "little")
                call = failing(tuple(operands)) or call
    return call


def nearest_right_result(call: Call) -> int:
    """A contract may accept several congruent results, and the kernel was aiming at one."""
    contract = call.routine.contract
    least = contract.expected(call.operands)
    if not contract.modulus or contract.operation is Operation.CURVE:
        return least
    above = least + max(0, (call.result - least) // contract.modulus) * contract.modulus
    choices = (least, above, above + contract.modulus)
    accepted = [x for x in choices if contract.accepts(call.operands, x)] or [least]
    return min(accepted, key=lambda x: (x ^ call.result).bit_count())


def _operands(call: Call) -> str:
    named = zip(call.routine.contract.operands, call.operands, strict=True)
    return ", ".join(f"{each.name} = {value:#x}" for each, value in named)


def _numbers(call: Call, wanted: int) -> str:
    contract, operands = call.routine.contract, _operands(call)
    z, digits = contract.result.name, 2 * contract.result.n_bytes
    return (
        f"For {operands}, {z} is 0x{call.result:0{digits}x}, but should be 0x{wanted:0{digits}x}."
    )


def _first_wrong_byte(call: Call, wanted: int) -> str:
    result = call.routine.contract.result
    difference = call.result ^ wanted
    i = max(0, (difference & -difference).bit_length() - 1) // 8
    got, right = (value >> 8 * i & 0xFF for value in (call.result, wanted))
    start = f"The first wrong byte is {result.name}[{i}]"
    if call.outcome.steps > _MOST_STEPS or i >= result.n_bytes:
        return f"{start}."
    trace, address = call.trace, call.layout.buffers[result.name][i]
    for step in reversed(np.flatnonzero(trace.address == address).tolist()):
        if trace.instruction(step).op.effect is Effect.STORE:
            return (
                f"{start}: {trace.program.cite(int(trace.pc[step]))} stored {got:#04x} "
                f"there, not {right:#04x}."
            )
    return f"{start}, which the kernel never stores. {result.name} holds junk until it is written."


def _byte_order(call: Call, max_cycles: int) -> Iterator[str]:
    """Tried on two sets of operands, since one byte or an extreme value may match by chance."""
    contract = call.routine.contract
    sizes = [operand.n_bytes for operand in contract.operands]
    other = tuple((256**n - 1) * 5 // 7 + n + k for k, n in enumerate(sizes))
    try:
        calls = [call, call.routine.call(other, max_cycles=max_cycles)]
    except KernelFault:
        return
    for reads, writes, what in (
        (False, True, "The result is right, but its bytes are reversed"),
        (True, True, "The result would be right if all the numbers were reversed"),
        (True, False, "The result would be right if the operands' bytes were reversed"),
    ):
        for each in calls:
            operands = tuple(map(_reversed, each.operands, sizes)) if reads else each.operands
            z = _reversed(each.result, contract.result.n_bytes) if writes else each.result
            if contract.refusal(operands) or not contract.accepts(operands, z):
                break
        else:
            yield f"{what}. Numbers are little-endian: byte 0 is the least significant."
            return


def _reversed(value: int, n_bytes: int) -> int:
    return int.from_bytes(value.to_bytes(n_bytes, "little"), "big")


def _lost_carries(wrong: Call, right: Sequence[Call]) -> Iterator[str]:
    """Carries that nothing took up in the wrong call, unless that also happens in right ones."""
    if any(call.outcome.steps > _MOST_STEPS for call in (wrong, *right)):
        return
    trace = wrong.trace
    suspects = _unused_carries(trace)
    for call in right:
        if suspects:
            suspects -= _unused_carries(call.trace)
    if len(suspects) <= _MOST_SUSPECTS:
        for pc in sorted(suspects):
            yield (
                f"A likely cause: `{trace.code[pc]}` at {trace.program.line(pc)} gives a carry "
                "here, and no instruction takes it up."
            )


def _unused_carries(trace: Trace) -> set[int]:
    unused: set[int | None] = set()
    waiting = None
    for pc, sreg in zip(trace.pc.tolist(), trace.sreg.tolist(), strict=True):
        instruction = trace.code[pc]
        if "C" in instruction.flags_written and "C" not in instruction.flags_read:
            unused.add(waiting)
        if "C" in instruction.flags_read + instruction.flags_written:
            is_sum = instruction.group is Group.ADD and instruction.reads
            moves_pointer = instruction.mnemonic in ("adiw", "sbiw")
            waiting = pc if sreg & 1 and is_sum and not moves_pointer else None
    return {pc for pc in (*unused, waiting) if pc is not None}
