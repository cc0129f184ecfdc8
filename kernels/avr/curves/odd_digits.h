/* A scalar as digits that are never zero (Joye and Tunstall 2009), so that every step is an addition.

   For an odd k below 2^(8N), let m = 2^(8N - 1) + (k - 1) / 2. Then k = 2m - (2^(8N) - 1), which is
   the sum of +2^i for each bit i of m that is set, and of -2^i for each that is clear.

   A *term* is four of those powers. There are 16 choices of their signs, but half are the negatives
   of the others, so a table needs only the 8 entries whose highest power is positive. */
#ifndef CURVE_ODD_DIGITS_H
#define CURVE_ODD_DIGITS_H

#include "inverse.h"
#include "jacobian.h"

#define TERM_BITS 4
#define ENTRIES 8

/* odd := whichever of k and ORDER - k is odd. Says whether that is ORDER - k, whose multiple of a
   point is the negative of k's. */
FUNCTION mask make_odd(number odd, const number k)
{
    mask is_odd = bit_of(k, 0);
    subtract_bytes(odd, fetch(odd, ORDER), k);
    copy_if(is_odd, odd, k, N);
    return ~is_odd;
}

typedef struct {
    uint8_t entry; /* Its bit j is set if power j is positive, once the highest is made so. */
    mask is_negative;
} term_choice;

/* The term of the bits lowest, lowest + stride, lowest + 2 stride and lowest + 3 stride of m. */
FUNCTION term_choice choose_term(const number odd, uint8_t lowest, uint8_t stride)
{
    uint8_t bits = 0;
    for (uint8_t j = TERM_BITS; j--;) {
        uint8_t i = lowest + j * stride;
        bits = 2 * bits + (i == 8 * N - 1 ? 1 : bit_of(odd, i + 1) & 1);
    }
    mask is_negative = ~bit_of(&bits, TERM_BITS - 1);
    return (term_choice){(uint8_t)(bits ^ is_negative) % ENTRIES, is_negative};
}

/* z := the sum in affine coordinates, given the last term that was added to it. z may be that term.

   The last addition can meet two equal points. point_add then gives Z = 0, and twice the term is
   taken instead. It cannot meet opposite points, for their sum k is not a multiple of ORDER. */
FUNCTION void finish_sum(affine_point *z, jacobian_point *sum, const affine_point *last)
{
    jacobian_point twice;
    from_affine(&twice, last);
    point_double(&twice, &twice);
    copy_if(field_is_zero(sum->Z), sum, &twice, sizeof twice);
    invert(sum->Z, sum->Z);
    scale(z, sum, sum->Z);
}

#endif
