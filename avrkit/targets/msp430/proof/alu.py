"""What each instruction computes from its source and its target, as polynomials."""

from avrkit.targets.msp430.instructions import Instruction
from avrkit.verify.proof.core.arithmetic import Arithmetic
from avrkit.verify.proof.core.facts import Stuck
from avrkit.verify.proof.core.limbs import Limbs, Logic
from avrkit.verify.proof.core.polynomial import Poly
from avrkit.verify.proof.core.values import ONE, ZERO, Flags, Later, now

_LOGIC = {"and": Logic.AND, "bit": Logic.AND, "bic": Logic.AND, "bis": Logic.OR, "xor": Logic.XOR}
_SHIFTING_RIGHT = ("rrc", "rrcm", "rra", "rram", "rrum")


class Alu:
    def __init__(self, math: Arithmetic, flags: Flags) -> None:
        self._math, self._flags = math, flags
        self.words, self._bytes = Limbs(math, 16), Limbs(math, 8)
        self._halves: dict[Poly, tuple[Poly, Poly]] = {}  # Of the words made from two bytes.

    def byte(self, word: Poly, place: int) -> Poly:
        return (self._halves.get(word) or self._math.divide(word, 256)[::-1])[place]

    def with_byte(self, word: Poly, place: int, byte: Poly) -> Poly:
        other = self.byte(word, 1 - place)
        low, high = (other, byte) if place else (byte, other)
        self._halves[result := self.words.limb(low + 256 * high)] = low, high
        return result

    def compute(self, instruction: Instruction, source: Poly, target: Poly) -> Poly:
        """The result of any but a move or a jump. Sets the flags. The operands have its width."""
        op, ops = instruction.op, self._bytes if instruction.is_byte else self.words
        for _ in range(instruction.count or 1):
            carry = now(self._flags["C"]) if "C" in op.flags_read else None
            target, flags = self._once(op.mnemonic, ops, target, source, carry)
            self._flags.update({flag: flags[flag] for flag in op.flags_written})
        return target

    def _once(
        self, name: str, ops: Limbs, x: Poly, y: Poly, carry: Poly | None
    ) -> tuple[Poly, Flags]:
        if name in ("sub", "subc", "cmp"):  # C is set if there is no borrow.
            result, flags = ops.add(x, y, 1 - (carry or ONE), -1)
            return result, {**flags, "C": 1 - now(flags["C"])}
        carry = carry or ZERO
        if name == "rlam" or (name in ("add", "addc") and x == y):
            return ops.shift_left(x, carry)
        if name in ("add", "addc"):
            return ops.add(x, y, carry, 1)
        if name in _SHIFTING_RIGHT:
            result, flags = ops.shift_right(x, ops.top_bit(x) if name[:3] == "rra" else carry)
            return result, {**flags, "V": ZERO}
        if name == "swpb":
            return ops.swap_halves(x), {}
        if name == "sxt":
            low = self.byte(x, 0)
            result = ops.limb(low + 0xFF00 * self._bytes.top_bit(low))
        elif name in _LOGIC:
            result = ops.logic(_LOGIC[name], x, ops.base - 1 - y if name == "bic" else y)
        else:
            raise Stuck(f"the prover does not know `{name}`")
        are_negative = Later(lambda: ops.all_of(ops.top_bit(x), ops.top_bit(y)))
        is_not_zero = Later(lambda: 1 - ops.is_zero(result))
        return ops.flagged(result, are_negative if name == "xor" else ZERO, C=is_not_zero)
