"""Places in a trace that look like a classic mistake, each with the code that would repair it."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from avrkit.analysis.values.dataflow import CALLER, STACK, UNSET, Dataflow, Holding, Value
from avrkit.machine.actions import Group
from avrkit.targets.avr.chips import POINTERS, SREG
from avrkit.targets.avr.convention import ZERO_REGISTER
from avrkit.targets.avr.decode import Instruction, encode
from avrkit.targets.avr.instructions import Effect
from avrkit.targets.avr.program import AvrProgram
from avrkit.verify.check.repairs import Mistake

_WITH_CARRY = {"add": "adc", "sub": "sbc", "subi": "sbci"}
_WITHOUT_CARRY = {name: plain for plain, name in _WITH_CARRY.items()}
_LETTERS = {low: letter for letter, low in POINTERS.items()}


class _Step(NamedTuple):
    number: int
    pc: int
    instruction: Instruction
    word: int
    reads: list[Holding]

    def renamed(self, mnemonic: str) -> tuple[int]:
        return (encode(mnemonic, None, **self.instruction.fields),)

    def on_zero(self, register: int) -> tuple[int, ...]:
        """The instruction, run as if the register were zero. `clr` leaves the carry alone."""
        clear = encode("eor", d=register, r=register)
        if register in self.instruction.writes:
            return clear, self.word
        return encode("push", r=register), clear, self.word, encode("pop", d=register)

    @property
    def is_sum(self) -> bool:
        return self.instruction.op.group is Group.ADD


def suspected_mistakes(flow: Dataflow, program: AvrProgram) -> list[Mistake]:
    pcs, words = flow.events.pc.tolist(), program.words.tolist()
    code = {pc: instruction for pc in set(pcs) if (instruction := program.instruction(pc))}
    steps = [
        _Step(number, pc, code[pc], words[pc], reads)
        for number, (pc, reads) in enumerate(zip(pcs, flow.reads, strict=True))
    ]
    return [
        *_signed_products(steps),
        *_r1_as_zero(steps),
        *_registers_not_cleared(steps, flow),
        *_pointers_not_moved(steps, flow.events.cell.tolist()),
        *_broken_chains(steps),
    ]


def unset_pointer(flow: Dataflow, pc: int) -> Iterator[str]:
    """For a call that was stopped at `pc`."""
    program = flow.events.program
    pointer = program.action(pc).pointer if pc in program.code else ()
    for letter, low in POINTERS.items():
        halves = flow.final[low : low + 2]
        never_set = [f"r{each.register}" for each in halves if each.value.sources & {UNSET, CALLER}]
        if low in pointer and never_set:
            yield (
                f"The pointer {letter} is r{low + 1}:r{low}, and the kernel has not set "
                f"{' or '.join(never_set)}. Copy an argument into it with `movw`."
            )


def _signed_products(steps: list[_Step]) -> Iterator[Mistake]:
    for step in steps:
        name = step.instruction.mnemonic
        if step.instruction.group is Group.MULTIPLY and name != "mul":
            fault = "doubles its product" if name[0] == "f" else "takes a byte over 127 as negative"
            text = f"{{}} {fault}. Use `mul`."
            yield Mistake("signed", step.pc, step.renamed("mul"), text, (step.pc,))


def _r1_as_zero(steps: list[_Step]) -> Iterator[Mistake]:
    """It is probable where a product's high byte is used more often than its low one."""
    text = (
        "{} uses r1 as zero, but {} has put the high byte of its product there. "
        "Keep a zero in another register."
    )
    surplus = 0
    for step in steps:
        op = step.instruction.op
        halves = {each.register: each for each in step.reads if each.value.is_product}
        surplus += (ZERO_REGISTER in halves) - (0 in halves)
        is_plain = op.effect in (Effect.NONE, Effect.STORE) and op.words == 1
        if ZERO_REGISTER in halves and 0 not in halves and is_plain:
            cited = step.pc, steps[halves[ZERO_REGISTER].written].pc
            yield Mistake("r1", step.pc, step.on_zero(ZERO_REGISTER), text, cited, surplus > 0)
        if op.group is Group.MULTIPLY:
            surplus = 0


def _registers_not_cleared(steps: list[_Step], flow: Dataflow) -> Iterator[Mistake]:
    """A sum, or a "zero", that starts unset, as half of a pointer, or as a byte already stored."""
    operands = {operand.name for operand in flow.events.contract.operands}
    results = {each.written: each.value.sources for each in flow.holdings}
    stores: dict[int, int] = {}  # The pc that stored a holding, by the holding's id.
    visits, before_loop = Counter(step.pc for step in steps), None
    for step in steps:
        writes = step.instruction.writes
        if visits[step.pc] == 1 and step.instruction.op.words == 1 and writes:
            before_loop = step
        if step.instruction.op.effect is Effect.STORE:
            stores[id(step.reads[0])] = step.pc
        for holding in step.reads if step.is_sum and len(writes) == 1 else ():
            register, sources = holding.register, holding.value.sources
            cited: tuple[int, ...] = (step.pc,)
            if sources and sources <= {UNSET, CALLER}:
                kind, content = "unset", "whatever the caller left"
            elif sources and not sources & operands and results[step.number] & operands:
                kind, content = "argument", _argument_byte(holding.value)
            elif id(holding) in stores and register in writes:
                kind, content = "stored", "the byte that {} stored"
                cited += (stores[id(holding)],)
            else:
                continue
            text = f"{{}} needs r{register} to be zero, but it still holds {content}. " + (
                f"Clear it first, with `clr r{register}`."
                if register in writes or kind == "unset"
                else "Clear it first, or use another register if you still need that."
            )
            yield Mistake(kind, step.pc, step.on_zero(register), text, cited)
            if visits[step.pc] > 1 and before_loop:  # Perhaps it must be cleared just once.
                repair = before_loop.word, encode("eor", d=register, r=register)
                yield Mistake(f"r{register}", before_loop.pc, repair, text, cited, False)


def _argument_byte(value: Value) -> str:
    name = min(value.sources)
    if not name.startswith("&"):
        return f"a value that comes from the argument `{name}`"
    half = ("the low", "the high")[value.copy_of[1]] if value.copy_of else "one"
    return f"{half} half of " + ("SP" if name == STACK else f"the pointer to {name[1:]}")


def _pointers_not_moved(steps: list[_Step], addresses: list[int]) -> Iterator[Mistake]:
    """An access with no `+`, where the next through that pointer has the same address."""
    last: dict[int, _Step] = {}
    for step in steps:
        op = step.instruction.op
        if op.pointer is None or op.effect is Effect.LOAD_FLASH:
            continue
        before, last[op.pointer] = last.get(op.pointer), step
        if not before or before.instruction.op.step or before.instruction.fields.get("q"):
            continue
        if addresses[before.number] == addresses[step.number]:
            letter, fields = _LETTERS[op.pointer], before.instruction.fields
            repair = (
                encode("ld", f"d,{letter}+", d=fields["d"])
                if "d" in fields
                else encode("st", f"{letter}+,r", r=fields["r"])
            )
            text = (
                f"{{}} does not move {letter} on, so the same byte is used again. "
                f"Write `{letter}+`."
            )
            is_repeat = before.instruction.op.effect is op.effect
            yield Mistake("plus", before.pc, (repair,), text, (before.pc,), is_repeat)


def _broken_chains(steps: list[_Step]) -> Iterator[Mistake]:
    """A chain of carries that starts with `adc`, goes on with `add`, or is cut in the middle."""
    last = before_last = None  # The steps that wrote the carry flag.
    for step in steps:
        instruction, name = step.instruction, step.instruction.op.mnemonic
        source = instruction.fields.get("r")
        if name in _WITHOUT_CARRY and instruction.reads:
            plain = "lsl" if instruction.mnemonic == "rol" else _WITHOUT_CARRY[name]
            origin = "{}" if last else "the caller"
            text = (
                f"{{}} starts a new sum, but takes in the carry that {origin} left. "
                f"Start a chain with `{plain}`."
            )
            cited = (step.pc, last.pc) if last else (step.pc,)
            is_start = not (last and last.is_sum) or source == 0
            yield Mistake("adc", step.pc, step.renamed(_WITHOUT_CARRY[name]), text, cited, is_start)
            if before_last and last and before_last.is_sum:
                yield from _overwritten_carry(before_last, last, step)
        elif name in _WITH_CARRY and last and last.is_sum:
            carrying = "rol" if instruction.mnemonic == "lsl" else _WITH_CARRY[name]
            text = f"{{}} ignores the carry of {{}}. Use `{carrying}`."
            is_high_byte = (source, last.instruction.fields.get("r")) == (1, 0)
            repair = step.renamed(_WITH_CARRY[name])
            yield Mistake("add", step.pc, repair, text, (step.pc, last.pc), is_high_byte)
        if "C" in instruction.flags_written:
            before_last, last = last, step


def _overwritten_carry(maker: _Step, culprit: _Step, taker: _Step) -> Iterator[Mistake]:
    instruction = culprit.instruction
    is_link = (
        instruction.op.mnemonic in (*_WITH_CARRY, *_WITHOUT_CARRY) and "r" in instruction.fields
    )
    if instruction.op.effect is Effect.NONE and not is_link:
        spare = max(set(range(32)) - {*instruction.reads, *instruction.writes})
        save = encode("push", r=spare), encode("in", d=spare, A=SREG)
        restore = encode("out", A=SREG, r=spare), encode("pop", d=spare)
        text = "{} overwrites the carry of {} before {} takes it up. Move it out of the chain."
        cited = culprit.pc, maker.pc, taker.pc
        yield Mistake("cut", culprit.pc, (*save, culprit.word, *restore), text, cited, False)
