"""What each instruction does to the registers and flags, as polynomials."""

from collections.abc import Callable
from functools import cached_property

from avrkit.isa.chip import FLAGS
from avrkit.isa.decode import Instruction
from avrkit.proof.core.arithmetic import Arithmetic
from avrkit.proof.core.facts import Stuck
from avrkit.proof.core.polynomial import Poly, number

ZERO, ONE = Poly(), Poly.of(1)
_ADDING = ("add", "adc")
_SUBTRACTING = ("sub", "subi", "sbc", "sbci", "cp", "cpi", "cpc")
_LOGIC = {"and": (0, 1), "andi": (0, 1), "or": (1, -1), "ori": (1, -1), "eor": (1, -2)}
_SIGNED_FACTORS = {"mul": "", "muls": "dr", "mulsu": "d"}


class Later:
    """A value that is worked out only if something reads it, as few flags are."""

    def __init__(self, work: Callable[[], Poly]) -> None:
        self._work = work

    @cached_property
    def value(self) -> Poly:
        return self._work()


class SavedFlags(Later):
    """SREG as a byte. Writing it back restores each flag as it was."""

    def __init__(self, flags: dict[str, "Value"], arithmetic: Arithmetic) -> None:
        self.flags = dict(flags)
        super().__init__(lambda: arithmetic.byte(number((now(self.flags[f]) for f in FLAGS), 2)))


Value = Poly | Later


def now(value: Value) -> Poly:
    return value.value if isinstance(value, Later) else value


class Alu:
    """Each register is a polynomial whose value is a byte, and each flag one that is a bit."""

    def __init__(self, math: Arithmetic, registers: list[Value], flags: dict[str, Value]) -> None:
        self._math, self.registers, self.flags = math, registers, flags

    def pair(self, low: int) -> Poly:
        return number(map(now, self.registers[low : low + 2]))

    def is_zero(self, byte: Poly) -> Poly:
        return 1 - self._math.divide(byte + 255, 256)[0]

    def restore_flags(self, byte: Value) -> None:
        def flag(place: int) -> Later:
            return Later(lambda: self._math.bit(now(byte), place))

        saved = byte.flags if isinstance(byte, SavedFlags) else None
        self.flags.update(saved or {name: flag(place) for place, name in enumerate(FLAGS)})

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

    def _compute(self, instruction: Instruction, x: Poly, y: Poly) -> tuple[Poly, dict[str, Value]]:
        math, name = self._math, instruction.op.mnemonic
        carry = now(self.flags["C"]) if "C" in instruction.flags_read else ZERO
        if name in _ADDING or name in ("inc", "dec"):
            return self._add(x, y if name in _ADDING else ONE, carry, -1 if name == "dec" else 1)
        if name in _SUBTRACTING:
            result, flags = self._add(x, y, carry, -1)
            if "Z" in instruction.flags_read:
                before, zero = self.flags["Z"], flags["Z"]
                flags["Z"] = Later(lambda: self._all(zero, before))
            return result, flags
        if name == "neg":
            return self._add(ZERO, x, ZERO, -1)
        if name in _LOGIC:
            of_sum, of_both = _LOGIC[name]  # x | y is x + y - (x & y), and x ^ y lacks it twice.
            return self._flagged(math.byte(of_sum * (x + y) + of_both * math.both(x, y)), ZERO)
        if name == "com":
            return self._flagged(255 - x, ZERO, C=ONE)
        if name in ("lsr", "ror", "asr"):
            half, out = math.divide(x, 2)
            top = math.bit(x, 7) if name == "asr" else carry
            result = math.byte(half + 128 * top)
            return self._flagged(result, Later(lambda: self._differ(top, out)), C=out)
        if name == "swap":
            high, low = math.divide(x, 16)
            return math.byte(16 * low + high), {}
        if name == "bst":
            return x, {"T": math.bit(x, instruction.fields["b"])}
        if name == "bld":
            change = now(self.flags["T"]) - math.bit(x, instruction.fields["b"])
            return math.byte(x + change * (1 << instruction.fields["b"])), {}
        if name.removeprefix("f") in _SIGNED_FACTORS:
            return x, self._multiply(name, x, y)
        raise Stuck(f"the prover does not know `{instruction}`")

    def _add(self, x: Poly, y: Poly, carry: Poly, sign: int) -> tuple[Poly, dict[str, Value]]:
        math = self._math
        over, result = math.divide(x + sign * (y + carry), 256)

        def carry_into(size: int) -> Poly:
            low_x, low_y = (math.divide(byte, size)[1] for byte in (x, y))
            return sign * math.divide(low_x + sign * (low_y + carry), size)[0]

        overflow = Later(lambda: self._differ(carry_into(128), sign * over))
        return self._flagged(result, overflow, C=sign * over, H=Later(lambda: carry_into(16)))

    def _add_to_pair(self, d: int, k: int, sign: int) -> None:
        before = now(self.registers[d + 1])
        carry, low = self._math.divide(now(self.registers[d]) + sign * k, 256)
        high, flags = self._add(before, ZERO, sign * carry, sign)
        self.registers[d : d + 2] = low, high
        self.flags.update({flag: flags[flag] for flag in "SVNC"})
        self.flags["Z"] = Later(lambda: self._all(self.is_zero(low), flags["Z"]))

    def _multiply(self, name: str, x: Poly, y: Poly) -> dict[str, Value]:
        math, signed = self._math, _SIGNED_FACTORS[name.removeprefix("f")]
        x, y = (
            math.name(byte - 256 * math.bit(byte, 7), (-128, 127)) if letter in signed else byte
            for letter, byte in (("d", x), ("r", y))
        )
        upper, low = math.divide(math.times(x, y), 256, unfold=False)
        high = math.divide(upper, 256)[1] if signed else math.byte(upper)
        top = high
        if name.startswith("f"):
            carry, low = math.divide(2 * low, 256)
            high = math.divide(2 * high + carry, 256)[1]
        self.registers[:2] = low, high
        return {
            "C": Later(lambda: math.bit(top, 7)),
            "Z": Later(lambda: self._all(self.is_zero(low), self.is_zero(high))),
        }

    def _flagged(
        self, result: Poly, overflow: Value, **others: Value
    ) -> tuple[Poly, dict[str, Value]]:
        negative = Later(lambda: self._math.bit(result, 7))
        sign = Later(lambda: self._differ(now(negative), now(overflow)))
        zero = Later(lambda: self.is_zero(result))
        return result, {"N": negative, "V": overflow, "S": sign, "Z": zero, **others}

    def _differ(self, x: Poly, y: Poly) -> Poly:
        return self._math.name(x + y - 2 * self._math.times(x, y), (0, 1))

    def _all(self, x: Value, y: Value) -> Poly:
        return self._math.name(self._math.times(now(x), now(y)), (0, 1))
