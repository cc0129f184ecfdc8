/* z := X25519(k, u), the key exchange of RFC 7748

   uint8_t x25519(uint8_t *z, const uint8_t *k, const uint8_t *u);

   Montgomery's ladder on y^2 = x^3 + 486662 x^2 + x modulo p = 2^255 - 19. The RFC *clamps* k: it
   takes bit 255 as 0, bit 254 as 1, and bits 2 to 0 as 0. So those bits are never read, and for
   each of the last four a doubling does the work of a whole step.

   Every u is the x of a point P, on the curve or on its twist, and the formulas are the same on
   both. A doubling is always right. An addition is right, at infinity too, unless the difference
   P has x = 0 (Bernstein 2006). Then it gives Z = 0, which stays 0, or else `low` is
   P, which has order 2. Either way the last doublings end with Z = 0, as they should. The inverse
   of 0 is taken to be 0, so infinity gives z = 0.

   Requires  k, u: any 32 bytes each, least significant first. Bit 255 of u is ignored, and u may
             be p or more.
   Ensures   z < p. Returns 0; or 2 if z is zero, which means that u has a small order.
   Overlap   Any: z is written last.
   Timing    Branches and addresses depend on the pointers only.
   Source    Bernstein (2006); Langley, Hamburg and Turner (2016), RFC 7748. */
#include "inverse.h"
#include "montgomery.h"

#define TOP_BIT 254
#define LOW_ZEROS 3

/* z := 2a. z may be a. */
FUNCTION void twice(xz_point *z, const xz_point *a)
{
    plus_minus spread_a;
    spread(&spread_a, a);
    point_double(z, &spread_a);
}

/* (a, b) := (2a, a + b); or (2b, a + b), if the mask says so. A sum is the same in either order,
   so this copies one point where opf_ladder.c swaps two, which takes longer. */
FUNCTION void ladder_step(xz_point *a, xz_point *b, const element x, mask doubles_b)
{
    plus_minus first, second;
    spread(&first, a);
    spread(&second, b);
    point_add(b, &first, &second, x);
    copy_if(doubles_b, &first, &second, sizeof first);
    point_double(a, &first);
}

uint8_t x25519(uint8_t *z, const uint8_t *k, const uint8_t *u)
{
    xz_point low, high;
    element x;
    field_copy(low.X, u);
    low.X[N - 1] &= 0x7f;
    to_field(x, low.X);

    from_x(&low, x);
    twice(&high, &low);
    /* With j the bits read so far, low = jP and high = (j + 1)P. After a bit that is 1, they are
       the other way round. */
    mask swapped = 0;
    for (uint8_t i = TOP_BIT; i-- != LOW_ZEROS;) {
        mask bit = bit_of(k, i);
        ladder_step(&low, &high, x, bit ^ swapped);
        swapped = bit;
    }
    copy_if(swapped, &low, &high, sizeof low);
    for (uint8_t i = 0; i < LOW_ZEROS; i++)
        twice(&low, &low);

    invert(high.Z, low.Z);
    field_mul(x, low.X, high.Z);
    from_field(z, x);
    return is_zero(z) & BAD_POINT;
}
