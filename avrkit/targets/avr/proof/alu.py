"""What each instruction does to the registers and flags, as polynomials."""

from avrkit.targets.avr.chips import FLAGS
from avrkit.targets.avr.decode import Instruction
from avrkit.verify.proof.core.arithmetic import Arithmetic
from avrkit.verify.proof.core.facts import Stuck
from avrkit.verify.proof.core.limbs import Limbs, Logic
from avrkit.verify.proof.core.polynomial import Poly, number
from avrkit.verify.proof.core.values import ONE, ZERO, Flags, Later, Value, now

_PLACES = {flag: place for place, flag in enumerate(FLAGS)}
_ADDING = ("add", "adc")
_SUBTRACTING = ("sub", "subi", "sbc", "sbci", "cp", "cpi", "cpc")
_LOGIC = {"and": Logic.AND, "andi": Logic.AND, "or": Logic.OR, "ori": Logic.OR, "eor": Logic.XOR}
_SIGNED_FACTORS = {"mul": "", "muls": "dr", "mulsu": "d"}


class Alu:
    """Each register is a polynomial whose value is a byte, and each flag one that is a bit."""

    def __init__(self, math: Arithmetic, registers: list[Value], flags: Flags) -> None:
        self._math, self.registers, self.flags = math, registers, flags
        self.bytes = Limbs(math, 8)

    def pair(self, low: int) -> Poly:
        return number(map(now, self.registers[low : low + 2]), 256)

    def save_flags(self) -> Value:
        return self.bytes.save_flags(self.flags, _PLACES)

    def restore_flags(self, byte: Value) -> None:
        self.flags.update(self.bytes.flags_in(byte, _PLACES))

    def execute(self, instruction: Instruction) -> None:
        """Run an instruction that touches neither memory nor the program counter."""
        name, fields = instruction.op.mnemonic, instruction.fields
        d, r = fields.get("d", 0), fields.get("r", 0)
        if name in ("mov", "movw"):
            width = len(instruction.writes)
            self.registers[d : d + width] = self.registers[r : r + width]
        elif name == "ldi":
            self.registers[d] = Poly.of(fields["k"])
        elif name in ("bset", "bclr"):
            self.flags[FLAGS[fields["s"]]] = ONE if name == "bset" else ZERO
        elif name in ("adiw", "sbiw"):
            self._add_to_pair(d, fields["k"], 1 if name == "adiw" else -1)
        elif name != "nop":
            y = now(self.registers[r]) if "r" in fields else Poly.of(fields.get("k", 0))
            result, flags = self._compute(instruction, now(self.registers[d]), y)
            if instruction.writes == (d,):
                self.registers[d] = result
            self.flags.update({flag: flags[flag] for flag in instruction.flags_written})

    def _compute(self, instruction: Instruction, x: Poly, y: Poly) -> tuple[Poly, Flags]:
        ops, wires, name = self.bytes, self.bytes.wires, instruction.op.mnemonic
        carry = now(self.flags["C"]) if "C" in instruction.flags_read else ZERO
        if instruction.mnemonic in ("lsl", "rol"):
            return ops.shift_left(x, carry)
        if name == "inc":  # It sets Z just when it carries.
            result, flags = ops.add(x, ONE, ZERO, 1)
            return result, {**flags, "Z": flags["C"]}
        if name in _ADDING or name == "dec":
            return ops.add(x, y if name in _ADDING else ONE, carry, -1 if name == "dec" else 1)
        if name in _SUBTRACTING:
            result, flags = ops.add(x, y, carry, -1)
            if "Z" in instruction.flags_read:
                before, zero = self.flags["Z"], flags["Z"]
                flags["Z"] = Later(lambda: ops.all_of(zero, before))
            return result, flags
        if name == "neg":
            return ops.add(ZERO, x, ZERO, -1)
        if name in _LOGIC:
            return ops.flagged(ops.logic(_LOGIC[name], x, y), ZERO)
        if name == "com":
            return ops.flagged(255 - x, ZERO, C=ONE)
        if name in ("lsr", "ror", "asr"):
            return ops.shift_right(x, ops.top_bit(x) if name == "asr" else carry)
        if name == "swap":
            return ops.swap_halves(x), {}
        if name == "bst":
            return x, {"T": wires.bit(x, instruction.fields["b"])}
        if name == "bld":
            place, bit = instruction.fields["b"], now(self.flags["T"])
            result = ops.limb(x + (bit - wires.bit(x, place)) * (1 << place))
            wires.lay(result, [*wires.of(x)[:place], bit, *wires.of(x)[place + 1 :]])
            return result, {}
        if name.removeprefix("f") in _SIGNED_FACTORS:
            return x, self._multiply(name, x, y)
        raise Stuck(f"the prover does not know `{instruction}`")

    def _add_to_pair(self, d: int, k: int, sign: int) -> None:
        ops, before = self.bytes, now(self.registers[d + 1])
        carry, low = self._math.divide(now(self.registers[d]) + sign * k, 256)
        high, flags = ops.add(before, ZERO, sign * carry, sign)
        self.registers[d : d + 2] = low, high
        self.flags.update({flag: flags[flag] for flag in "SVNC"})
        self.flags["Z"] = Later(lambda: ops.all_of(ops.is_zero(low), flags["Z"]))

    def _multiply(self, name: str, x: Poly, y: Poly) -> Flags:
        math, ops, signed = self._math, self.bytes, _SIGNED_FACTORS[name.removeprefix("f")]
        x, y = (ops.signed(b) if letter in signed else b for letter, b in (("d", x), ("r", y)))
        upper, low = math.divide(math.times(x, y), 256, unfold=False)
        high = math.divide(upper, 256)[1] if signed else ops.limb(upper)
        top = high
        if name.startswith("f"):
            carry, low = math.divide(2 * low, 256)
            high = math.divide(2 * high + carry, 256)[1]
        self.registers[:2] = low, high
        return {
            "C": Later(lambda: math.bit(top, 7)),
            "Z": Later(lambda: ops.all_of(ops.is_zero(low), ops.is_zero(high))),
        }
