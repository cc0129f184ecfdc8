"""Plain kernels for the `field_*` contracts, as a user might write them, and their classic bugs.

A number is a list of bytes, each a constant or an address in `work`, a buffer in static RAM.
`bug` names the one mistake that a kernel is to have.
"""

from itertools import zip_longest

from avrkit.analysis.arithmetic.folds import folding
from avrkit.builder import R0, R1, add, load_byte, point, store_byte


class Work:
    def __init__(self, asm, n):
        self.asm, self.n, self.size = asm, n, 0
        self.z = point(asm, "X", "z").cells(n)
        names = [each.name for each in asm.contract.operands]
        cells = [point(asm, y, name).cells(n) for y, name in zip("YZ", names, strict=False)]
        self.a, self.b = cells[0], cells[-1]
        self.x, self.y = asm.take("byte", 2, upper=True)
        self.sum = asm.take("sum", 3)
        asm.keep_zero()

    def new(self, count):
        self.size += count
        return [f"work+{k}" for k in range(self.size - count, self.size)]

    def get(self, register, byte):
        if isinstance(byte, int):
            self.asm.ldi(register, byte)
        elif isinstance(byte, str):
            self.asm.emit(f"lds {register}, {byte}")
        else:
            load_byte(self.asm, register, byte)
        return register

    def put(self, register):
        (byte,) = self.new(1)
        self.asm.emit(f"sts {byte}, {register}")
        return byte

    def add_column(self, a, b, k):
        for i in range(max(0, k - len(b) + 1), min(k + 1, len(a))):
            self.asm.mul(self.get(self.x, a[i]), self.get(self.y, b[k - i]))
            add(self.asm, self.sum, [R0, R1])

    def next_column(self):
        low, mid, top = self.sum
        byte, self.sum = self.put(low), [mid, top, low]
        self.asm.clr(low)
        return byte

    def product(self, a, b):
        for register in self.sum:
            self.asm.clr(register)
        return [self.add_column(a, b, k) or self.next_column() for k in range(len(a) + len(b))]

    def chain(self, a, sign, b, start=0, stop=None):
        """a + sign * b * 256^start, carrying up to byte `stop`. C is the carry out."""
        asm, out = self.asm, list(a)
        steps = (asm.add, asm.adc) if sign > 0 else (asm.sub, asm.sbc)
        for k, (x, y) in enumerate(zip_longest(a[start:stop], b, fillvalue=0)):
            steps[k > 0](self.get(self.x, x), self.get(self.y, y) if y else asm.zero)
            out[start + k] = self.put(self.x)
        return out

    def if_carry(self, constant):
        """The constant if C is set, and otherwise 0."""
        mask, out = self.sum[0], []
        self.asm.sbc(mask, mask)
        for byte in constant:
            self.asm.and_(self.get(self.x, byte), mask)
            out.append(self.put(self.x))
        return out

    def finish(self, z):
        for cell, byte in zip(self.z, z, strict=True):
            store_byte(self.asm, cell, self.get(self.x, byte))
        self.asm.emit(f".lcomm work, {self.size}")


def bytes_of(number, count=None):
    return list(number.to_bytes(count or (number.bit_length() + 7) // 8, "little"))


def two_folds(bug=None):
    """For 2^k - c. The high half is multiplied by 2^bits mod p, which is 38 for 2^255 - 19."""

    def kernel(asm, n):
        w, c = Work(asm, n), bytes_of(256**n % asm.contract.modulus)
        t = w.product(w.a, w.b)
        u = w.chain(w.product(t[n:], c), 1, t[:n])
        z = u[:n]
        if bug != "no second fold":
            z = w.chain(z, 1, w.product(u[n:], c), stop=n - (bug == "short second fold"))
        if bug not in ("no second fold", "short second fold", "no top carry"):
            # After a carry, z < c^2, so adding c carries no further than that.
            z = w.chain(z, 1, w.if_carry(c), stop=len(c) * (1 if bug == "short last fold" else 2))
        w.finish(z)

    return kernel


def add_rows(w, fold, start):
    """start + each word of the product where it lands, in n + 1 bytes."""
    size, t = fold.word_bits // 8, w.product(w.a, w.b)
    words = {k - fold.below: t[k * size :][:size] for k in range(2 * fold.n_words)}
    z = [byte for place in range(fold.n_words) for byte in words.pop(place)] + [0]
    z = w.chain(z, 1, bytes_of(start)) if start else z
    for place, word in words.items():
        for k, times in fold.landings(place).items():
            for _ in range(abs(times)):
                z = w.chain(z, times, word, k * size)
    return z


def sparse(bug=None):
    """For a few powers of two. Starting from 8 p keeps the sum positive."""

    def kernel(asm, n):
        w, p = Work(asm, n), asm.contract.modulus
        z, c = add_rows(w, folding(asm.contract), 8 * p), bytes_of(256**n - p)
        if bug != "no second fold":
            z = w.chain(z[:n], 1, w.product(z[n:], c), stop=n - (bug == "short second fold"))
        if bug is None:
            z = w.chain(z, 1, w.if_carry(c))
        w.finish(z[:n])

    return kernel


def sparse_signed(bug=None):
    """As Solinas has it: the carry is signed, and is itself added where it lands."""

    def kernel(asm, n):
        w, fold = Work(asm, n), folding(asm.contract)
        z, size = add_rows(w, fold, 0), fold.word_bits // 8
        for turn in range({"no second fold": 0, "no top carry": 1}.get(bug, 2)):
            carry, z = z[n], [*z[:n], 0]
            asm.lsl(w.get(w.x, carry))
            asm.sbc(w.x, w.x)
            sign = w.put(w.x)
            stop = n - 1 if (bug, turn) == ("short second fold", 0) else n + 1
            for k, times in fold.landings(fold.n_words).items():
                extended = [carry] + [sign] * (stop - 1 - k * size)
                z = w.chain(z, times, extended, k * size, stop)
        w.finish(z[:n])

    return kernel


def montgomery(bug=None):
    """For any modulus, at a shift of `bits`. Each column in the low half gives a byte of q."""

    def kernel(asm, n):
        w, p = Work(asm, n), bytes_of(asm.contract.modulus, n)
        q, z = [], w.product([], [])
        for k in range(2 * n):
            w.add_column(w.a, w.b, k)
            w.add_column(q, bytes_of(asm.contract.modulus + 1, n) if p[0] == 0xFF else p, k)
            if k < n and p[0] == 0xFF:  # q is the low byte itself, and q (p + 1) - q clears it.
                q.append(w.put(w.sum[0]))
            elif k < n:
                asm.mul(w.sum[0], w.get(w.y, -pow(p[0], -1, 256) % 256))
                q.append(w.put(R0))
                w.add_column(q[k:], p, 0)
            z.append(w.next_column())
        z = z[n:]
        if bug != "no top carry":
            asm.lsr(w.sum[0])
            stop = n - (bug == "short correction")
            z = w.chain(z, -1, w.if_carry(p[:stop]), stop=stop)
        w.finish(z)

    return kernel


def linear(bug=None):
    """A sum or a difference. Each carry out is worth 2^bits mod p, and there may be two."""

    def kernel(asm, n):
        w, c = Work(asm, n), bytes_of(256**n % asm.contract.modulus)
        sign = 1 if asm.contract.name == "field_add" else -1
        z = w.chain(w.chain(w.a, sign, w.b), sign, w.if_carry(c))
        if bug != "one correction":
            stop = len(c) if bug == "short correction" else n
            z = w.chain(z, sign, w.if_carry(c), stop=stop)
        w.finish(z)

    return kernel
