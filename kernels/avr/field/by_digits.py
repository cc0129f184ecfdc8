"""Montgomery's reduction by the signed digits of p, which skips those that are zero.

Each step cancels the lowest byte t of the sum with a multiple q p, and drops that byte:

    lowest byte of p    q                   the sum gains
    1                   t                   -q (p - 1)
    255                 t                   +q (p + 1)
    any other, p_0      t / p_0 mod 256     -q (p - p_0), and minus the upper byte of q p_0

In the first two cases p is *Montgomery-friendly*: q costs nothing, and as many bytes of q are known
at once as p - 1 or p + 1 has zero bytes at its low end.

With R = 256^n, n steps divide a product by R, which is Montgomery form. For any other shift there
are two steps. Before those, each byte of the product is scaled by 2^(16 - shift), and reduced
modulo p if that puts it out of range. That suits any p, but such a byte may take n byte products.

Either way the sum ends between -p and R, or between 0 and R + p, and one masked p brings it in.
"""

from avrkit.builder import R0, R1, Asm, load
from avrkit.targets.avr.builder.column_sum import ColumnSum
from avrkit.targets.avr.builder.fold_plan import Digits, signed_digits, spread
from avrkit.targets.avr.builder.memory import Cell
from avrkit.targets.avr.builder.registers import Reg
from avrkit.targets.avr.builder.value_cache import ValueCache
from avrkit.targets.avr.builder.words import Bounds, Entry, Value

from .job import Job, Outlook, work
from .product import product_to_reduce

_FEWEST_STEPS = 2  # 2n scaled bytes, each below 256 p, sum to less than 256^2 p / 4.
_QUOTIENT_CYCLES = 14  # Roughly, for a byte of q that must be multiplied out.


def generate(asm: Asm, job: Job) -> None:
    n, p, steps = job.n, job.p, _steps(job)
    digits = _step_digits(p)
    gap = min(digits) if _is_friendly(p) else 1  # How many bytes of q are known at once.
    with product_to_reduce(asm, n) as product:
        z = product.point_at_z(asm)
        cache = ValueCache(asm, z[0])
        t = [cache.value(*pair) for pair in zip(product.bytes, product.cells, strict=True)]
        # The first bytes of q may simply be those of the product.
        ready = gap if steps == n and _is_friendly(p) else 0
        top = Bounds(0, 1) if _adds(p) else Bounds(-1, 0)
        total = ColumnSum(cache, ready, steps + n, top, is_carry_last=True)
        for k, weight in enumerate(_weights(job)):
            total.include(spread(t[k], digits, k) if k < ready else spread(t[k], weight))
            if not t[k].reads:
                cache.drop(t[k])

        result: list[Value] = []
        while (start := total.done) < steps + n:
            last = min(start + gap, steps + n) if start < steps else steps + n
            for k, byte in enumerate(total.next_word(range(start + 1, last + 1)), start):
                if k >= steps:
                    result.append(cache.value(byte, z[k - steps]))
                    continue
                if not _is_friendly(p):
                    total.include([Entry(k + 1, -1, _quotient(cache, byte, p))])
                q = cache.value(byte, product.cells[k] if steps == n else None)
                total.include(spread(q, digits, k))
        correct(cache, z, result, total.carry, -p if _adds(p) else p)


def correct(cache: ValueCache, z: list[Cell], result: list[Value], top: list[Reg], by: int) -> None:
    """z := the result, plus `by` if its top byte is not 0. That is 1, or -1 if `by` is positive."""
    asm, (mask,) = cache.asm, top
    with asm.phase("correction"):
        if by < 0:
            asm.neg(mask)
        cache.add_masked(result, by, mask, z)  # Its carry cancels the top byte.
        for value in result:
            cache.evict(value)
    asm.release(mask)
    cache.close()


def outlook(job: Job) -> Outlook:
    steps = _steps(job)
    multiples = [*_weights(job), *[_step_digits(job.p)] * steps]
    if _is_friendly(job.p):
        return work(multiples, job.n + steps, "a free quotient, and a masked p")
    cycles, words = work(multiples, job.n + steps, "two more for a byte of q, and a masked p")
    assert cycles
    return Outlook(cycles + _QUOTIENT_CYCLES * steps, words)


def _quotient(cache: ValueCache, byte: Reg, p: int) -> Value:
    """Turns the lowest byte of the sum into q. Returns the upper byte of q p_0."""
    asm = cache.asm
    cache.make_room(1, 0)
    asm.mul(byte, cache.constant(pow(p, -1, 256)))
    (q,) = load(asm, "q", [R0])
    asm.mul(q, cache.constant(p % 256))
    asm.sub(byte, R0)  # This is 0, so nothing is borrowed.
    asm.pool.exchange(byte, q)
    asm.mov(q, R1)
    byte.name, q.name = "q", "q p_0 / 256"
    return cache.value(q, most=p % 256 - 1)


def _is_friendly(p: int) -> bool:
    return p % 256 in (1, 255)


def _adds(p: int) -> bool:
    return p % 256 == 255


def _steps(job: Job) -> int:
    return job.n if job.shift == 8 * job.n else _FEWEST_STEPS


def _step_digits(p: int) -> Digits:
    return signed_digits(p + 1 if _adds(p) else p % 256 - p)


def _weights(job: Job) -> list[Digits]:
    """Those of the product's bytes. None is negative, and those in range sum to half of it."""
    n, steps = job.n, _steps(job)
    exponents = (8 * (k + steps) - job.shift for k in range(2 * n))
    top = 16 * n if steps == n else 8 * (n + steps - 1)
    return [signed_digits(2**e if 0 <= e < top else pow(2, e, job.p)) for e in exponents]
