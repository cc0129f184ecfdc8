"""One method for each instruction that a generator may emit, with its operands checked."""

from abc import ABC, abstractmethod
from collections.abc import Callable

from avrkit.targets.avr.builder.misuse import misuse, shown
from avrkit.targets.avr.builder.registers import Pool, Reg
from avrkit.targets.avr.instructions import EVEN, OPS, Op

_OPS = {op.mnemonic: op for op in OPS}


def _register(asm: "Instructions", op: Op, register: Reg | int) -> str:
    """A register's text. Refuses one that the instruction cannot encode, or that was released."""
    if not isinstance(register, Reg):
        raise misuse(
            f"{op.mnemonic} needs a register, not {shown(register)}; get one from asm.take or load."
        )
    asm.pool.check(register)
    allowed = op.registers
    if register.number not in allowed:
        need = "an even register" if allowed == EVEN else f"r{allowed[0]}-r{allowed[-1]}"
        remedy = {1: "take it with upper=True", 2: "use take_pair(), or a pointer"}
        raise misuse(
            f"{op.mnemonic} needs {need}, but {register.name} is {register}; "
            f"{remedy[allowed.step]}."
        )
    return str(register)


def _emit(asm: "Instructions", mnemonic: str, *operands: Reg | int) -> None:
    """Check the operands, and emit the instruction with their names as its comment."""
    op = _OPS[mnemonic]
    texts = []
    for field, operand in zip(op.operands.split(","), operands, strict=True):
        if field in "dr":  # The manual's Rd and Rr. The other fields are numbers, and A is a port.
            texts.append(_register(asm, op, operand))
            continue
        limit = 1 << len(op.fields[field])
        if not isinstance(operand, int) or not 0 <= operand < limit:
            raise misuse(f"{mnemonic} takes a number from 0 to {limit - 1}, not {shown(operand)}.")
        texts.append(hex(operand) if field == "A" else str(operand))
    names = ", ".join(operand.name for operand in operands if isinstance(operand, Reg))
    asm.emit(f"{mnemonic:<5}{', '.join(texts)}", names)


def _one(mnemonic: str) -> Callable[["Instructions", Reg], None]:
    return lambda asm, d: _emit(asm, mnemonic, d)


def _two(mnemonic: str) -> Callable[["Instructions", Reg, Reg], None]:
    return lambda asm, d, r: _emit(asm, mnemonic, d, r)


def _constant(mnemonic: str) -> Callable[["Instructions", Reg, int], None]:
    return lambda asm, d, k: _emit(asm, mnemonic, d, k)


def _alias(alias: str, mnemonic: str) -> Callable[["Instructions", Reg], None]:
    return lambda asm, d: asm.emit(f"{alias:<5}{_register(asm, _OPS[mnemonic], d)}", d.name)


def _bare(mnemonic: str) -> Callable[["Instructions"], None]:
    return lambda asm: asm.emit(mnemonic)


class Instructions(ABC):
    """The instructions that do not branch. Loads and stores are in memory.py."""

    pool: Pool

    @abstractmethod
    def emit(self, text: str, comment: str = "") -> None:
        """Append one line of assembly."""

    add, adc, sub, sbc = _two("add"), _two("adc"), _two("sub"), _two("sbc")
    and_, or_, eor = _two("and"), _two("or"), _two("eor")
    mul, mov, movw = _two("mul"), _two("mov"), _two("movw")
    com, neg, inc, dec = _one("com"), _one("neg"), _one("inc"), _one("dec")
    asr, lsr, ror, swap = _one("asr"), _one("lsr"), _one("ror"), _one("swap")
    push, pop = _one("push"), _one("pop")
    clr, lsl, rol = _alias("clr", "eor"), _alias("lsl", "add"), _alias("rol", "adc")
    ldi, subi, sbci = _constant("ldi"), _constant("subi"), _constant("sbci")
    andi, ori = _constant("andi"), _constant("ori")
    adiw, sbiw = _constant("adiw"), _constant("sbiw")
    bst, bld, in_ = _constant("bst"), _constant("bld"), _constant("in")
    sec, clc, cli = _bare("sec"), _bare("clc"), _bare("cli")

    def out(self, port: int, register: Reg) -> None:
        _emit(self, "out", port, register)
