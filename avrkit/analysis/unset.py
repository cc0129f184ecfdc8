"""Finding where a kernel relies on a register, flag or byte of memory that it never set.

Moving such a value about does no harm, or no kernel could save a register. It matters only if it
reaches the result, a branch or an address. Masks and shifts are followed bit by bit.
"""

from collections.abc import Iterable
from typing import NamedTuple

from avrkit.isa.abi import ZERO_REGISTER
from avrkit.isa.chip import FLAGS, SREG
from avrkit.isa.decode import Instruction
from avrkit.isa.table import Effect
from avrkit.machine.trace import Trace


class UnsetUse(NamedTuple):
    what: str  # Such as "r19", "the C flag" or "z[3]".
    step: int  # That first read it.
    reaches: str


class _Junk(NamedTuple):
    bits: int
    what: str
    step: int | None = None


def unset_uses(trace: Trace) -> list[UnsetUse]:
    """The first harm that each unset thing does."""
    walk = _Walk(trace)
    steps = zip(trace.pc.tolist(), trace.address.tolist(), strict=True)
    for step, (pc, address) in enumerate(steps):
        walk.follow(step, trace.code[pc], address)
    result = trace.layout.contract.result.name
    for i, address in enumerate(trace.layout.buffers[result]):
        walk.harm(walk.memory.get(address), f"{result}[{i}]")
    return list(walk.found.values())


class _Walk:
    def __init__(self, trace: Trace) -> None:
        self.layout = layout = trace.layout
        given = {ZERO_REGISTER}
        for name, registers in layout.registers.items():
            if layout.is_given(name):
                given.update(registers)
        self.registers = [None if n in given else _Junk(0xFF, f"r{n}") for n in range(32)]
        self.flags = {f: None if f == "I" else _Junk(1, f"the {f} flag") for f in FLAGS}
        self.memory: dict[int, _Junk | None] = {}
        self.found: dict[str, UnsetUse] = {}

    def harm(self, junk: _Junk | None, reaches: str) -> None:
        if junk and junk.step is not None:
            self.found.setdefault(junk.what, UnsetUse(junk.what, junk.step, reaches))

    def follow(self, step: int, instruction: Instruction, address: int) -> None:
        op, effect, writes = instruction.op, instruction.op.effect, instruction.writes
        read = [_read(self.registers[n], step) for n in instruction.reads]
        if op.pointer:
            pointer = self.registers[op.pointer : op.pointer + 2]
            self.harm(_read(_first(pointer), step), "an address")
        if op.mnemonic in ("mov", "movw"):
            for register, junk in zip(writes, read, strict=True):
                self.registers[register] = junk
        elif effect is Effect.NONE:
            self._compute(step, instruction, read)
        elif effect in (Effect.LOAD, Effect.POP):
            self.registers[writes[0]] = _read(self._load(address), step)
        elif effect in (Effect.STORE, Effect.PUSH):
            # Saving a register is not yet a use of it: the `pop` or load that follows may be.
            self.memory[address] = read[0] if effect is Effect.STORE else _unread(read[0], step)
        elif effect in (Effect.IN, Effect.OUT, Effect.LOAD_FLASH):
            self._transfer(step, instruction, read)
        else:
            if effect is Effect.CALL:
                self.memory[address] = self.memory[address + 1] = None
            if "b" in instruction.fields:
                read = [_masked(read[0], 1 << instruction.fields["b"])]
            read += (_read(self.flags[flag], step) for flag in instruction.flags_read)
            self.harm(_first(read), "a branch")

    def _load(self, address: int) -> _Junk | None:
        if address in self.memory:
            return self.memory[address]
        if address in self.layout.stack:
            return _Junk(0xFF, "a byte of the stack")
        is_result = address in self.layout.buffers[self.layout.contract.result.name]
        return _Junk(0xFF, self.layout.describe(address)) if is_result else None

    def _compute(self, step: int, instruction: Instruction, read: list[_Junk | None]) -> None:
        flags = {flag: _read(self.flags[flag], step) for flag in instruction.flags_read}
        old_zero = flags.pop("Z", None)  # `sbc` and its kin only pass it on.
        junk = _first([*read, *flags.values()])
        bits = _spread(instruction, [j.bits if j else 0 for j in read], any(flags.values()))
        for register in instruction.writes:
            self.registers[register] = (
                junk._replace(bits=bits & 0xFF) if junk and bits & 0xFF else None
            )
        for flag in instruction.flags_written:
            depends = bits >> 8 if flag in "CT" else bits
            self.flags[flag] = junk._replace(bits=1) if junk and depends else None
        if old_zero:
            self.flags["Z"] = old_zero

    def _transfer(self, step: int, instruction: Instruction, read: list[_Junk | None]) -> None:
        is_sreg = instruction.fields.get("A") == SREG
        if instruction.writes:
            flags = list(self.flags.values()) if is_sreg else []
            bits = sum(1 << n for n, junk in enumerate(flags) if junk)
            junk = _Junk(bits, "SREG", step) if bits else None
            self.registers[instruction.writes[0]] = junk
        elif is_sreg:
            self.flags = {flag: _masked(read[0], 1 << n) for n, flag in enumerate(FLAGS)}
        else:
            self.harm(read[0], "the stack pointer")


def _spread(instruction: Instruction, read: list[int], flag: bool) -> int:
    """Which bits of the result are junk, given those of the inputs. Bit 8 is the carry, or T."""
    first, fields = read[0] if read else 0, instruction.fields
    match instruction.mnemonic:
        case "andi":
            return first & fields["k"]
        case "ori":
            return first & ~fields["k"]
        case "and" | "or" | "eor" | "com" | "tst":
            return first | read[-1]
        case "swap":
            return (first << 4 | first >> 4) & 0xFF
        case "lsl" | "rol":
            return first << 1 | flag
        case "lsr" | "ror":
            return (first & 1) << 8 | flag << 7 | first >> 1
        case "bld":
            return first & ~(1 << fields["b"]) | flag << fields["b"]
        case "bst":
            return (first >> fields["b"] & 1) << 8
    return 0x1FF if flag or any(read) else 0


def _read(junk: _Junk | None, step: int) -> _Junk | None:
    return junk._replace(step=step) if junk and junk.step is None else junk


def _unread(junk: _Junk | None, step: int) -> _Junk | None:
    return junk._replace(step=None) if junk and junk.step == step else junk


def _masked(junk: _Junk | None, bits: int) -> _Junk | None:
    return junk if junk and junk.bits & bits else None


def _first(junk: Iterable[_Junk | None]) -> _Junk | None:
    return next(filter(None, junk), None)
