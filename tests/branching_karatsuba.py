"""Subtractive Karatsuba that branches on its signs, in the manners of published code.

With halves a = a0 + a1 * B and b = b0 + b1 * B, the product is L + (L + H - M) * B + H * B^2, where
L = a0 * b0, H = a1 * b1 and M = (a0 - a1) * (b0 - b1). Each split branches to make both differences
positive, and once more to add or subtract |M|. So two levels have at least 12 branches.

| manner | differences | signs | middle product | last carry |
|---|---|---|---|---|
| balanced | negated, or as many `nop`s | XOR of masks, T | added or subtracted | `adc` chain |
| counting | negated by a subroutine | counted, `sbrs` | negated or not | `brcc`, `inc` |
| comparing | a0 - a1 or a1 - a0 | `ori`, both tested | added or subtracted | `adc` chain |

Numbers lie in static data between steps. r1 is zero, and r0 and r26 to r31 are scratch.
"""

from itertools import count

MANNERS = ("balanced", "counting", "comparing")
SAVED = [*range(2, 18), 28, 29]


def branching_karatsuba(bits, manner="balanced", levels=2):
    """The source of z := a * b, for at most 192 bits, in bytes that halve `levels` times."""
    return Writer(manner).kernel(bits // 8, levels)


def registers(n):
    return [f"r{number}" for number in range(2, 2 + n)]


class Writer:
    def __init__(self, manner):
        self.manner, self.lines, self.subroutines = manner, [], {}
        self.labels, self.n_cells = count(), 0

    def emit(self, *lines):
        self.lines += lines

    def label(self, name):
        return f".L{name}{next(self.labels)}"

    def cells(self, n):
        self.n_cells += n
        return [f"scratch+{at}" for at in range(self.n_cells - n, self.n_cells)]

    def load(self, cells):
        self.emit(*(f"lds {r}, {c}" for r, c in zip(registers(len(cells)), cells, strict=True)))
        return registers(len(cells))

    def store(self, cells, held):
        self.emit(*(f"sts {cell}, {r}" for cell, r in zip(cells, held, strict=True)))

    def chain(self, first, rest, held, cells):
        for i, (r, cell) in enumerate(zip(held, cells, strict=True)):
            self.emit(f"lds r0, {cell}", f"{rest if i else first} {r}, r0")

    def kernel(self, n, levels):
        a, b, z = self.cells(n), self.cells(n), self.cells(2 * n)
        self.emit(".global karatsuba", "karatsuba:", *(f"push r{r}" for r in SAVED))
        self.emit("push r24", "push r25")
        for pointer, cells in (("r22", a), ("r20", b)):
            self.emit(f"movw r30, {pointer}", *(f"ld r0, Z+\nsts {cell}, r0" for cell in cells))
        self.multiply(z, a, b, levels)
        self.emit("pop r31", "pop r30", *(f"lds r0, {cell}\nst Z+, r0" for cell in z))
        self.emit(*(f"pop r{r}" for r in reversed(SAVED)), "ret", *self.subroutines.values())
        return "\n".join([*self.lines, f".lcomm scratch, {self.n_cells}", ""])

    def multiply(self, z, a, b, levels):
        if not levels:
            return self.columns(z, a, b)
        n, half = len(a), len(a) // 2
        da, db, m = self.cells(half), self.cells(half), self.cells(n)
        self.multiply(z[:n], a[:half], b[:half], levels - 1)
        self.multiply(z[n:], a[half:], b[half:], levels - 1)
        self.emit("clr r28")
        self.difference(da, a[:half], a[half:], 0)
        self.difference(db, b[:half], b[half:], 1)
        self.emit("push r28")
        self.multiply(m, da, db, levels - 1)
        self.emit("pop r28", "clr r26")
        middle = getattr(self, f"middle_{self.manner}")(z[:n], z[n:], m)
        self.chain("add", "adc", middle, z[half : half + n])
        self.store(z[half : half + n], middle)
        top = self.load(z[half + n :])
        self.emit(f"adc {top[0]}, r26")
        if self.manner == "counting" and top[1:]:
            done = self.label("rippled")
            self.emit(f"brcc {done}", f"\nbrne {done}\n".join(f"inc {r}" for r in top[1:]))
            self.emit(f"{done}:")
        else:
            self.emit(*(f"adc {r}, r1" for r in top[1:]))
        return self.store(z[half + n :], top)

    def columns(self, z, a, b):
        held = self.load([*a, *b])
        x, y, (low, mid, top) = held[: len(a)], held[len(a) :], ("r26", "r27", "r30")
        self.emit("clr r26", "clr r27", "clr r30", "clr r31")
        for k, cell in enumerate(z):
            for i in range(max(0, k - len(a) + 1), min(k + 1, len(a))):
                self.emit(f"mul {x[i]}, {y[k - i]}", f"add {low}, r0", f"adc {mid}, r1")
                self.emit(f"adc {top}, r31")
            self.emit(f"sts {cell}, {low}", f"clr {low}")
            low, mid, top = mid, top, low
        self.emit("clr r1")

    def negation(self, held):
        return [*(f"com {r}" for r in held), "sec", *(f"adc {r}, r1" for r in held)]

    def difference(self, d, low, high, which):
        """d := |low - high|, with its sign noted in r28."""
        held, other, done = self.load(low), self.label("other"), self.label("positive")
        if self.manner == "comparing":
            self.chain("cp", "cpc", held, high)
            self.emit(f"brsh {other}", f"ori r28, {1 << which}")
            for i, (r, cell) in enumerate(zip(held, high, strict=True)):
                self.emit(f"lds r0, {cell}", f"{'sbc' if i else 'sub'} r0, {r}", f"mov {r}, r0")
            self.emit(f"rjmp {done}", f"{other}:")
            self.chain("sub", "sbc", held, high)
        elif self.manner == "counting":
            name = f".Lnegate{len(held)}"
            self.subroutines[name] = "\n".join([f"{name}:", *self.negation(held), "ret"])
            self.chain("sub", "sbc", held, high)
            self.emit(f"brcc {done}", f"call {name}", "inc r28")
        else:
            self.chain("sub", "sbc", held, high)
            self.emit("sbc r27, r27", "eor r28, r27", f"brcc {other}", *self.negation(held))
            self.emit(f"rjmp {done}", f"{other}:", *["nop"] * (2 * len(held) + 2))
        self.emit(f"{done}:")
        self.store(d, held)

    def add_or_subtract(self, held, m, add):
        """Code that jumps to `add` adds M, and code that falls through subtracts it."""
        done = self.label("middle")
        self.chain("sub", "sbc", held, m)
        self.emit("sbc r26, r1", f"rjmp {done}", f"{add}:")
        self.chain("add", "adc", held, m)
        self.emit("adc r26, r1", "nop", f"{done}:")
        return held

    def low_and_high(self, low, high):
        self.chain("add", "adc", held := self.load(low), high)
        self.emit("adc r26, r1")
        return held

    def middle_balanced(self, low, high, m):
        """Each of these leaves L + H - M in the registers that it returns, and in r26 above."""
        held, add = self.low_and_high(low, high), self.label("add")
        self.emit("bst r28, 0", "brtc .+2", f"rjmp {add}")
        return self.add_or_subtract(held, m, add)

    def middle_comparing(self, low, high, m):
        held, add = self.low_and_high(low, high), self.label("add")
        self.emit("cpi r28, 1", "breq 1f", "cpi r28, 2", "brne 2f", f"1: rjmp {add}", "2:")
        return self.add_or_subtract(held, m, add)

    def middle_counting(self, low, high, m):
        held, done = self.load(m), self.label("signed")
        self.emit("sbrc r28, 0", f"rjmp {done}", *self.negation([*held, "r26"]), f"{done}:")
        for cells in (low, high):
            self.chain("add", "adc", held, cells)
            self.emit("adc r26, r1")
        return held
