"""Turning a failure into a lesson: small operands, the byte, the line, and a likely cause."""

from collections.abc import Callable

from avrkit.errors import KernelFault
from avrkit.machine.actions import Kind
from avrkit.machine.entry import Caller
from avrkit.machine.routine import Call
from avrkit.spec.contracts import Contract, Operation
from avrkit.spec.inputs.general import Operands
from avrkit.verify.check.circumstances import circumstances, is_shared, plainest
from avrkit.verify.check.lost_carries import lost_carries
from avrkit.verify.check.misreadings import byte_order, other_contract
from avrkit.verify.check.survey import Survey
from avrkit.verify.check.trials import CALL_CYCLES, Trial

_SIMPLE_BYTES = (0x00, 0x01, 0x02, 0x10, 0x80, 0xFF)  # Simplest first.
_SHRINKING_CYCLES = 8_000_000
_MOST_STEPS = 300_000  # Of a trace that is searched for a line to blame.
_NEIGHBOURS = 32


def diagnose(found: Survey) -> tuple[Operands, list[str]]:
    """Simple operands on which a survey's routine is wrong, and sentences on that call."""
    routine, limit, call = found.routine, found.max_cycles, found.wrong[0]
    contract, operands = routine.contract, call.operands
    if found.sample in found.wrong and (hint := routine.other_convention()):
        return operands, hint
    size = routine.program.chip.limb_bytes
    caller = plainest(call.caller, lambda x: not routine.call(operands, x, limit).is_right, size)
    first = routine.call(operands, caller, limit)
    when = list(circumstances(routine, caller))
    if bool(first.status) != bool(contract.objection(operands)):
        return operands, wrong_result(first) + when
    if not when and (hints := [*byte_order(first, limit)]):
        hints += ["In `--at`, list the most significant register first."] * (
            not routine.placement.follows_c and bool(routine.placement.registers)
        )
        return operands, hints + wrong_result(first)
    if not when and (hints := [*other_contract(routine)]):
        return operands, hints + wrong_result(first)

    # Calls that are much like the wrong one tell which carries matter, and which are only rare.
    right: list[Call] = []
    wrong: list[Call] = []

    def failing(operands: Operands) -> Call | None:
        if is_shared(caller) and len(set(operands)) > 1:
            operands = (min(operands),) * len(operands)
        if contract.refusal(operands):
            return None
        try:
            call = routine.call(operands, caller, limit)
        except KernelFault:
            return None
        (right if call.is_right else wrong).append(call)
        return None if call.is_right else call

    shown = _shrunk(first, failing)
    right, wrong = found.right + right[-_NEIGHBOURS:], wrong[-_NEIGHBOURS:] + found.wrong
    causes = routine.likely_causes(Trial(operands, caller))
    if not causes and not when:
        causes = list(lost_carries(shown, wrong, right))
    return shown.operands, wrong_result(shown) + when + causes


def diagnose_fault(found: Survey) -> list[str]:
    """Sentences on the fault that ended a survey."""
    assert found.fault
    routine, (trial, fault) = found.routine, found.fault
    if not found.right and (hint := routine.other_convention()):
        return [*hint, str(fault)]

    def faults(caller: Caller) -> bool:
        nonlocal fault
        try:
            routine.call(trial.operands, caller, found.max_cycles)
        except KernelFault as other:
            if other.reason == fault.reason:
                fault = other
                return True
        return False

    size = routine.program.chip.limb_bytes
    caller = plainest(trial.caller, faults, size) if found.count else trial.caller
    when = list(circumstances(routine, caller))
    if found.count and not when:
        operands = _operands(routine.contract, trial.operands)
        when = [f"This happens only in some calls, such as that with {operands}."]
    is_endless = fault.reason == "budget"
    causes = [] if found.count or is_endless else list(other_contract(routine))
    causes = causes or routine.likely_causes(Trial(trial.operands, caller), is_endless)
    return [str(fault), *when, *causes]


def wrong_result(call: Call) -> list[str]:
    """What a wrong call gave and should have given, and where its first wrong byte came from."""
    contract = call.routine.contract
    objection, operands = contract.objection(call.operands), _operands(contract, call.operands)
    if bool(call.status) != bool(objection):
        right_status = f"should refuse them. {objection}" if objection else "should return 0."
        return [f"For {operands}, it returns {call.status}, but {right_status}"]
    wanted = nearest_right_result(call)
    z, digits = contract.result.name, 2 * contract.result.n_bytes
    return [
        f"For {operands}, {z} is 0x{call.result:0{digits}x}, but should be 0x{wanted:0{digits}x}.",
        _first_wrong_limb(call, wanted),
    ]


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


def _operands(contract: Contract, operands: Operands) -> str:
    named = zip(contract.operands, operands, strict=True)
    return ", ".join(f"{each.name} = {value:#x}" for each, value in named)


def _first_wrong_limb(call: Call, wanted: int) -> str:
    chip, z = call.layout.chip, call.routine.contract.result.name
    cells, difference = call.layout.cells(z), call.result ^ wanted
    i = max(0, (difference & -difference).bit_length() - 1) // chip.limb_bits
    start = f"The first wrong {chip.limb} is {z}[{i}]"
    if call.outcome.steps > _MOST_STEPS or i >= len(cells):
        return f"{start}."
    events = call.events
    if z in call.layout.buffers:
        stores = events.column(lambda action: action.kind is Kind.STORE) & (events.cell == cells[i])
    else:
        start += f", in r{cells[i]}"
        stores = events.column(lambda action: cells[i] in action.changes)
    if not stores.any():
        return f"{start}, which the kernel never stores. {z} holds junk until it is written."
    got, right = (f"0x{chip.hex(x >> chip.limb_bits * i)}" for x in (call.result, wanted))
    store = events.program.cite(int(events.pc[stores][-1]))
    return f"{start}: {store} stored {got} there, not {right}."
