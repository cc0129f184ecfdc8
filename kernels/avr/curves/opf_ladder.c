/* z := the x of k * point, on a Montgomery curve over an optimal prime field

   uint8_t opf_ladder(uint8_t *z, const uint8_t *k, const uint8_t *point);

   The ladder keeps (j * point, (j + 1) * point) where j is the bits of k read so far. Either
   value of the next bit costs one addition and one doubling, and only a swap tells them apart.

   Requires  k and point, which is an x alone: N bytes each, least significant first.
   Ensures   Returns 0, with z < p. For bad operands z is zero, and it returns 1 unless
             0 < k < ORDER; otherwise 2, if x is p or more, is not on the curve, or is the x of a
             point of order 2 or 4.
   Overlap   z overlaps neither operand.
   Timing    Branches and addresses depend on the pointers only, for bad operands too.
   Source    Montgomery (1987); Liu, Großschädl and Wong (2014), Section 2.2. They invert by
             Euclid's algorithm, in variable time. We raise to a power, which also validates x. */
#include "montgomery.h"

#define U_BITS 16

/* z := a^(2^count) * b, for count >= 1: one step of raising to a fixed power. Any of the
   three may be the same. */
FUNCTION void square_then_multiply(element z, const element a, uint8_t count, const element b)
{
    element buffers[2];
    uint8_t *power = buffers[0], *spare = buffers[1];
    field_sqr(power, a);
    while (--count) {
        uint8_t *last = power;
        field_sqr(spare, last);
        power = spare;
        spare = last;
    }
    field_mul(spare, power, b);
    field_copy(z, spare);
}

/* z := a^(2^m - 1). Each bit of m doubles the run of ones in the exponent, and may add one. */
FUNCTION void raise_to_ones(element z, const element a, uint8_t m)
{
    uint8_t bit = 0x80, ones = 1;
    while (!(m & bit))
        bit >>= 1;
    field_copy(z, a);
    while (bit >>= 1) {
        square_then_multiply(z, z, ones, z);
        ones *= 2;
        if (m & bit) {
            square_then_multiply(z, z, 1, a);
            ones++;
        }
    }
}

/* z := a^((p - 3) / 2). By Euler's criterion, that is 1 / a for a square and -1 / a otherwise.
   With m = 8N - U_BITS - 1, the exponent is (u - 1) 2^m + (2^m - 1). */
FUNCTION void signed_inverse(element z, const element a)
{
    element low, base, high;
    raise_to_ones(low, a, 8 * N - U_BITS - 1);
    field_mul(base, low, a);
    field_copy(high, base);
    for (uint16_t bit = 1 << (U_BITS - 2); bit; bit >>= 1) { /* The top bit of u - 1 is set. */
        field_sqr(z, high);
        if ((U - 1) & bit)
            field_mul(high, z, base);
        else
            field_copy(high, z);
    }
    field_mul(z, high, low);
}

/* w := B (x^3 + A x^2 + x) (x^2 - 1)^2. It is a square exactly when x is on the curve, and is
   zero for the points of order 2 or 4. */
FUNCTION void witness(element w, const element x)
{
    element xx, s, t;
    field_sqr(xx, x);
    field_mul(s, x, fetch(w, CURVE_A));
    field_add(t, s, xx);
    field_add(s, t, fetch(w, ONE));
    field_mul(t, s, x);
    field_mul(s, t, fetch(w, CURVE_B));
    field_sub(t, xx, fetch(w, ONE));
    field_sqr(xx, t);
    field_mul(w, s, xx);
}

/* z := X / Z, and says whether x is valid. One exponentiation, of w Z^2, gives both 1 / Z and
   whether w is a square, because w Z^2 is a square exactly when w is. */
FUNCTION mask finish(number z, const xz_point *product, const element x)
{
    element w, wZ, wZZ, inverse;
    witness(w, x);
    field_mul(wZ, w, product->Z);
    field_mul(wZZ, wZ, product->Z);
    signed_inverse(inverse, wZZ);
    field_mul(w, inverse, wZZ);
    mask is_square = field_equal(w, fetch(wZZ, ONE));
    field_mul(w, inverse, wZ);
    field_mul(inverse, w, product->X);
    from_field(z, inverse);
    return is_square;
}

/* (low, high) := (2 low, low + high). */
FUNCTION void ladder_step(xz_point *low, xz_point *high, const element x)
{
    plus_minus a, b;
    spread(&a, low);
    spread(&b, high);
    point_add(high, &a, &b, x);
    point_double(low, &a);
}

/* With j the bits of k read so far, and P the point whose x is given, it keeps low = jP and
   high = (j + 1)P. */
INLINE void climb(xz_point *low, xz_point *high, const element x, const number k)
{
    mask swapped = 0;
    for (uint8_t i = ORDER_BITS; i-- != 0;) {
        mask bit = bit_of(k, i);
        swap_if(bit ^ swapped, low, high, sizeof *low);
        swapped = bit;
        ladder_step(low, high, x);
    }
    swap_if(swapped, low, high, sizeof *low);
}

uint8_t opf_ladder(uint8_t *z, const uint8_t *k, const uint8_t *point)
{
    element x;
    to_field(x, point);

    /* `low` starts at infinity, which a leading zero of k leaves unchanged. */
    xz_point low = {{0}, {0}}, high;
    fetch(low.X, ONE);
    from_x(&high, x);
    climb(&low, &high, x, k);

    mask good_point = finish(z, &low, x) & is_below_constant(point, PRIME);
    return verdict(z, N, is_valid_scalar(k), good_point);
}
