"""Places in a trace that look like a classic mistake, each with the code that would repair it."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise
from typing import Any, NamedTuple

from avrkit.analysis.values.dataflow import CALLER, UNSET, Dataflow, dataflow
from avrkit.errors import KernelFault
from avrkit.machine.actions import Action, Kind
from avrkit.machine.routine import Routine
from avrkit.targets.msp430.chips import CG, SP, SR, SUMEXT, multiplier_addresses
from avrkit.targets.msp430.instructions import BY_MNEMONIC, Instruction, Mode, Operand, encode
from avrkit.targets.msp430.program import Msp430Program
from avrkit.verify.check.repairs import Mistake
from avrkit.verify.check.trials import Trial

_WITH_CARRY = {"add": "addc", "sub": "subc"}
_WITHOUT_CARRY = {name: plain for plain, name in _WITH_CARRY.items()}
_OPPOSITES = {"jc": "jnc", "jnc": "jc"}
_HALVES = {"RESLO": "low", "RESHI": "high"}
_FLAGS = Operand(Mode.REGISTER, SR)
_PUSH_FLAGS = encode(Instruction(BY_MNEMONIC["push"], _FLAGS))
_NO_BORROW = "On the MSP430 a subtraction sets C to 1 when it does not borrow."
_MOST_CYCLES = 200_000  # Of a call that is searched for a lost SUMEXT.


class _Step(NamedTuple):
    """An instruction that ran."""

    pc: int
    instruction: Instruction
    actions: list[Action]
    cells: list[int]  # That it loads or stores.
    sources: frozenset[str]  # Of all that it reads.

    @property
    def name(self) -> str:
        return self.instruction.op.mnemonic

    def mistake(
        self, kind: str, explanation: str, *cited: int, is_probable: bool = True, **changes: Any
    ) -> Mistake:
        """Its repair is this instruction with those changes, of which `op` is a mnemonic."""
        changes["op"] = BY_MNEMONIC[changes.get("op", self.name)]
        words = tuple(encode(replace(self.instruction, **changes), 2 * self.pc))
        return Mistake(kind, self.pc, words, explanation, (self.pc, *cited), is_probable)


def suspected_mistakes(flow: Dataflow, program: Msp430Program) -> list[Mistake]:
    events, steps = flow.events, []
    pcs, cells = events.pc.tolist(), events.cell.tolist()
    code = {pc: instruction for pc in set(pcs) if (instruction := program.instruction(pc))}
    for start, stop in pairwise(events.starts.tolist()):
        read = (held.value.sources for reads in flow.reads[start:stop] for held in reads)
        touched = list(filter(None, cells[start:stop]))
        actions, sources = events.actions[start:stop], frozenset[str]().union(*read)
        steps.append(_Step(pcs[start], code[pcs[start]], actions, touched, sources))
    return [
        *_wrong_ports(steps, multiplier_addresses(program.chip)),
        *_operands_reversed(steps),
        *_pointers_not_moved(steps),
        *_bytes_for_words(steps),
        *_broken_chains(steps, {operand.name for operand in events.contract.operands}),
    ]


def _wrong_ports(steps: list[_Step], addresses: dict[str, int]) -> Iterator[Mistake]:
    names = {Operand(Mode.ABSOLUTE, value=at): name for name, at in addresses.items()}
    ports = {name: operand for operand, name in names.items()}
    for step in steps:
        source, target = (
            names.get(x or _FLAGS, "") for x in (step.instruction.source, step.instruction.target)
        )
        mode, width = target[:3], target[3:].removeprefix("S")
        if mode in ("MPY", "MAC") and mode + width in ports:
            if target != mode + width:
                text = f"{{}} takes the factors as signed, but words are not. Use {mode + width}."
                yield step.mistake("signed", text, target=ports[mode + width])
            elif mode == "MPY":
                text = f"{{}} makes each product replace the sum so far. MAC{width} adds to it."
                yield step.mistake("MPY", text, target=ports["MAC" + width], is_probable=False)
            else:
                text = f"{{}} makes each product add to the last. MPY{width} replaces it."
                yield step.mistake("MAC", text, target=ports["MPY" + width])
        if source in _HALVES:
            (other,) = _HALVES.keys() - {source}
            text = f"{{}} takes the product's {_HALVES[source]} word. Read {other} here."
            yield step.mistake("halves", text, source=ports[other])


def _operands_reversed(steps: list[_Step]) -> Iterator[Mistake]:
    """As one who knows the AVR would write them."""
    for step in steps:
        source, target = step.instruction.source, step.instruction.target
        if not (source and target and source.mode is target.mode is Mode.REGISTER):
            continue
        if min(source.register, target.register) > CG and source != target:
            text = (
                "{} has its operands the wrong way round. The source comes first, then the target."
            )
            is_junk = step.name == "mov" and bool(step.sources & {UNSET, CALLER})
            yield step.mistake("order", text, source=target, target=source, is_probable=is_junk)


def _pointers_not_moved(steps: list[_Step]) -> Iterator[Mistake]:
    visits = Counter((step.instruction.source, *step.cells[:1]) for step in steps if step.cells)
    for step in steps:
        source = step.instruction.source
        if source and source.mode is Mode.INDIRECT and source.register > CG and step.cells:
            text = f"{{}} leaves r{source.register} on the same word. {source}+ moves it on."
            is_repeated = visits[source, step.cells[0]] > 1
            moving = source._replace(mode=Mode.INCREMENT)
            yield step.mistake("pointer", text, source=moving, is_probable=is_repeated)


def _bytes_for_words(steps: list[_Step]) -> Iterator[Mistake]:
    text = "{} works on one byte, but a number is made of words. Leave out the `.b`."
    return (step.mistake("byte", text, is_byte=False) for step in steps if step.instruction.is_byte)


def _broken_chains(steps: list[_Step], secrets: set[str]) -> Iterator[Mistake]:
    """`chain` is the last sum of secret words, and `since` all that has set the carry after it."""
    chain: _Step | None = None
    since: list[_Step] = []
    for step in steps:
        op, last = step.instruction.op, since[-1] if since else chain
        if last and "C" in op.flags_read:
            yield from _wrong_carry_taken(step, last, since if chain else [])
        elif step.name in _WITHOUT_CARRY:
            text = f"{{}} starts a chain, but takes in a carry. Use `{_WITHOUT_CARRY[step.name]}`."
            yield step.mistake("first", text, op=_WITHOUT_CARRY[step.name])
        is_sum = step.name in _WITH_CARRY | _WITHOUT_CARRY and bool(step.sources & secrets)
        is_sum |= step.name in _WITHOUT_CARRY
        if is_sum and chain and not since and step.name in _WITH_CARRY:
            better = _WITH_CARRY[step.name]
            text = f"{{}} drops the carry of {{}}. Use `{better}`."
            is_alike = chain.name == step.name
            if chain.name in (step.name, better):
                yield step.mistake("dropped", text, chain.pc, op=better, is_probable=is_alike)
        if is_sum:
            chain, since = step, []
        elif any("C" in action.flags_written for action in step.actions):
            since.append(step)


def _wrong_carry_taken(step: _Step, last: _Step, between: list[_Step]) -> Iterator[Mistake]:
    """`last` set the carry that `step` reads, and `between` all lie after the last sum."""
    if step.name == "subc" and last.instruction.mnemonic == "clrc":
        text = f"{{}} makes {{}} take off one too many. {_NO_BORROW} Use `setc`."
        yield last.mistake("clrc", text, step.pc, op="bis")
    elif step.name in _OPPOSITES and last.name in ("sub", "subc", "cmp"):
        text = f"{{}} jumps in the wrong case. {_NO_BORROW} Use `{_OPPOSITES[step.name]}`."
        yield step.mistake("borrow", text, op=_OPPOSITES[step.name], is_probable=False)
    elif step.name in _WITHOUT_CARRY:
        plain = _WITHOUT_CARRY[step.name]
        text = f"{{}} takes in the carry of {{}}, which is not its own. Use `{plain}`."
        yield step.mistake("stale", text, last.pc, op=plain, is_probable=False)
        for each in between:
            text = (
                "{} changes the carry before {} takes it up. On the MSP430 even `inc` and `dec` "
                "do. Move it out of the chain, move a pointer with @r+, or keep the carry in a "
                "register."
            )
            if each.instruction.op.flags_written and not each.instruction.writes(SP):
                # Only C is put back, as a loop's jump may still need Z.
                words = encode(each.instruction, 2 * each.pc + 2)
                repair = (*_PUSH_FLAGS, *words, *_KEEP_CARRY)
                yield Mistake("clobbered", each.pc, repair, text, (each.pc, step.pc))


def _carry_restored() -> tuple[int, ...]:
    """After `push sr`: C from the stack, with the other flags as they are."""
    bic, bis = BY_MNEMONIC["bic"], BY_MNEMONIC["bis"]
    code = (
        Instruction(bic, Operand(Mode.IMMEDIATE, value=0xFFFE), Operand(Mode.INDEXED, SP)),
        Instruction(bic, Operand(Mode.CONSTANT, value=1), _FLAGS),
        Instruction(bis, Operand(Mode.INCREMENT, SP), _FLAGS),
    )
    return tuple(word for each in code for word in encode(each))


_KEEP_CARRY = _carry_restored()


def lost_sumext(routine: Routine, failing: Trial) -> Iterator[str]:
    """Named only if the result falls short by as many carries, each at the foot of some word."""
    try:
        call = failing.on(routine, _MOST_CYCLES)
    except KernelFault:
        return
    events, contract = call.events, routine.contract
    lost = [
        held.written
        for held in dataflow(events).holdings
        if held.register == SUMEXT and held.last_read is None and held.written >= 0
        if events.actions[held.written].kind is Kind.GATHER and events.written[held.written] == 1
    ]
    n_bytes = contract.result.n_bytes
    shortfall = (contract.expected(call.operands) - call.result) % 256**n_bytes
    if lost and sum(events.chip.limbs(shortfall.to_bytes(n_bytes, "little"))) == len(lost):
        yield (
            f"A likely cause: the sum that {events.program.cite(int(events.pc[lost[0]]))} adds to "
            "overflows here, and nothing reads the carry from SUMEXT. SUMEXT has the carry of the "
            "last MAC only, so add it up after each."
        )
