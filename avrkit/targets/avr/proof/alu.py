"""What each instruction does to the registers and flags, as polynomials."""

from collections.abc import Callable
from functools import cached_property

from avrkit.targets.avr.chips import FLAGS
from avrkit.targets.avr.decode import Instruction
from avrkit.targets.avr.proof.wires import Wires
from avrkit.verify.proof.core.arithmetic import Arithmetic
from avrkit.verify.proof.core.facts import Stuck
from avrkit.verify.proof.core.polynomial import BIT, Poly, number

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

    def __init__(self, flags: dict[str, "Value"], work: Callable[[], Poly]) -> None:
        super().__init__(work)
        self.flags = flags


Value = Poly | Later


def now(value: Value) -> Poly:
    return value.value if isinstance(value, Later) else value


class Alu:
    """Each register is a polynomial whose value is a byte, and each flag one that is a bit."""

    def __init__(self, math: Arithmetic, registers: list[Value], flags: dict[str, Value]) -> None:
        self._math, self.registers, self.flags = math, registers, flags
        self.wires = Wires(math)
        self._xors: dict[Poly, set[Poly]] = {}  # The bytes that a byte is the XOR of.

    def pair(self, low: int) -> Poly:
        return number(map(now, self.registers[low : low + 2]))

    def is_zero(self, byte: Poly) -> Poly:
        return 1 - self._math.divide(byte + 255, 256)[0]

    def save_flags(self) -> SavedFlags:
        flags = dict(self.flags)

        def byte() -> Poly:
            bits = [now(flags[flag]) for flag in FLAGS]
            self.wires.lay(result := self._math.byte(number(bits, 2)), bits)
            return result

        return SavedFlags(flags, byte)

    def restore_flags(self, byte: Value) -> None:
        def flag(place: int) -> Later:
            return Later(lambda: self.wires.bit(now(byte), place))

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
        math, wires, name = self._math, self.wires, instruction.op.mnemonic
        carry = now(self.flags["C"]) if "C" in instruction.flags_read else ZERO
        if instruction.mnemonic in ("lsl", "rol"):
            return self._shift_left(x, carry)
        if name == "inc":  # It sets Z just when it carries.
            result, flags = self._add(x, ONE, ZERO, 1)
            return result, {**flags, "Z": flags["C"]}
        if name in _ADDING or name == "dec":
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
            return self._flagged(self._logic(name, x, y), ZERO)
        if name == "com":
            return self._flagged(255 - x, ZERO, C=ONE)
        if name in ("lsr", "ror", "asr"):
            return self._shift_right(x, wires.bit(x, 7) if name == "asr" else carry)
        if name == "swap":
            high, low = math.divide(x, 16)
            wires.lay(result := math.byte(16 * low + high), [*wires.of(x)[4:], *wires.of(x)[:4]])
            return result, {}
        if name == "bst":
            return x, {"T": wires.bit(x, instruction.fields["b"])}
        if name == "bld":
            place, bit = instruction.fields["b"], now(self.flags["T"])
            result = math.byte(x + (bit - wires.bit(x, place)) * (1 << place))
            wires.lay(result, [*wires.of(x)[:place], bit, *wires.of(x)[place + 1 :]])
            return result, {}
        if name.removeprefix("f") in _SIGNED_FACTORS:
            return x, self._multiply(name, x, y)
        raise Stuck(f"the prover does not know `{instruction}`")

    def _logic(self, name: str, x: Poly, y: Poly) -> Poly:
        math, wires = self._math, self.wires
        of_sum, of_both = _LOGIC[name]  # x | y is x + y - (x & y), and x ^ y lacks it twice.

        def value() -> Poly:
            xs, ys = wires.all_known(x), wires.all_known(y)
            if not xs or not ys:
                return math.byte(of_sum * (x + y) + of_both * math.both(x, y))
            pairs = zip(xs, ys, strict=True)
            bits = [math.name(of_sum * (p + q) + of_both * math.times(p, q), BIT) for p, q in pairs]
            wires.lay(result := math.byte(number(bits, 2)), bits)
            return result

        if name == "eor":
            terms = self._xors.get(x, {x}) ^ self._xors.get(y, {y})
            if len(terms) == 1:
                return terms.pop()
            self._xors[result := value()] = terms
            return result
        if y.constant is None:
            return value()
        forced = ONE if of_sum else ZERO
        kept = [forced if k == forced else w for k, w in zip(wires.of(y), wires.of(x), strict=True)]
        bits = [wire for wire in kept if isinstance(wire, Poly)]
        wires.lay(result := math.byte(number(bits, 2)) if len(bits) == 8 else value(), kept)
        return result

    def _shift_left(self, x: Poly, carry: Poly) -> tuple[Poly, dict[str, Value]]:
        result, flags = self._add(x, x, carry, 1, self.wires.known(x, 7))
        self.wires.learn(x, 7, now(flags["C"]))
        self.wires.lay(result, [carry, *self.wires.of(x)[:7]])
        return result, flags

    def _shift_right(self, x: Poly, top: Poly) -> tuple[Poly, dict[str, Value]]:
        if (known := self.wires.known(x, 0)) is None:
            half, out = self._math.divide(x, 2)
            self.wires.learn(x, 0, out)
        else:
            half, out = self._math.half_of_even_byte(x - known), known
        result = self._math.byte(half + 128 * top)
        self.wires.lay(result, [*self.wires.of(x)[1:], top])
        return self._flagged(result, Later(lambda: self._differ(top, out)), C=out)

    def _add(
        self, x: Poly, y: Poly, carry: Poly, sign: int, known_over: Poly | None = None
    ) -> tuple[Poly, dict[str, Value]]:
        math, total = self._math, x + sign * (y + carry)
        if known_over is None:
            over, result = math.divide(total, 256)
        else:
            over, result = known_over, math.byte(total - 256 * known_over)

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
        negative = Later(lambda: self.wires.bit(result, 7))
        sign = Later(lambda: self._differ(now(negative), now(overflow)))
        zero = Later(lambda: self.is_zero(result))
        return result, {"N": negative, "V": overflow, "S": sign, "Z": zero, **others}

    def _differ(self, x: Poly, y: Poly) -> Poly:
        return self._math.name(x + y - 2 * self._math.times(x, y), (0, 1))

    def _all(self, x: Value, y: Value) -> Poly:
        return self._math.name(self._math.times(now(x), now(y)), (0, 1))
