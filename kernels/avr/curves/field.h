/* Helpers that are built from the field's kernels. All of this is constant-time.

   An `element` stores x as any N-byte number that is congruent to x * R, where R = 2^shift is what
   field_mul divides by. The z of a field kernel must overlap none of its operands. */
#ifndef CURVE_FIELD_H
#define CURVE_FIELD_H

#include "bytes.h"

typedef uint8_t element[N];

FUNCTION void field_copy(element z, const element a)
{
    memcpy(z, a, N);
}

/* Leaves a below p. MOST_MULTIPLES is (2^(8N) - 1) / p, which is 2 for 2^255 - 19 and else 1. */
FUNCTION void make_canonical(element a)
{
    number less;
    for (uint8_t i = 0; i < MOST_MULTIPLES; i++)
        copy_if(~subtract_bytes(less, a, fetch(less, PRIME)), a, less, N);
}

FUNCTION void to_field(element z, const number x)
{
    element factor;
    field_mul(z, x, fetch(factor, R_SQUARED));
}

FUNCTION void from_field(number x, const element a)
{
    const number plain_one = {1};
    field_mul(x, a, plain_one);
    make_canonical(x);
}

FUNCTION mask field_is_zero(const element a)
{
    element canonical;
    field_copy(canonical, a);
    make_canonical(canonical);
    return is_zero(canonical);
}

FUNCTION mask field_equal(const element a, const element b)
{
    element difference;
    field_sub(difference, a, b);
    return field_is_zero(difference);
}

/* z := -a. They must not overlap. */
FUNCTION void field_negate(element z, const element a)
{
    element p;
    field_sub(z, fetch(p, PRIME), a);
}

#endif
