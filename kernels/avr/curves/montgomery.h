/* Montgomery's (1987) formulas for x alone on B y^2 = x^3 + A x^2 + x. There are no branches. */
#ifndef CURVE_MONTGOMERY_H
#define CURVE_MONTGOMERY_H

#include "field.h"

/* Projective coordinates: x = X / Z, so that a division becomes a multiplication of Z. The point
   at infinity has Z = 0. */
typedef struct {
    element X, Z;
} xz_point;

/* Both formulas start from plus = X + Z and minus = X - Z, so a ladder step finds them once. */
typedef struct {
    element plus, minus;
} plus_minus;

FUNCTION void spread(plus_minus *z, const xz_point *a)
{
    field_add(z->plus, a->X, a->Z);
    field_sub(z->minus, a->X, a->Z);
}

/* z := 2a = (plus^2 minus^2 : E (minus^2 + a24 E)), where E = plus^2 - minus^2 = 4 X Z, and
   a24 = (A + 2) / 4. */
FUNCTION void point_double(xz_point *z, const plus_minus *a)
{
    element plus_squared, minus_squared, E;
    field_sqr(plus_squared, a->plus);
    field_sqr(minus_squared, a->minus);
    field_mul(z->X, plus_squared, minus_squared);
    field_sub(E, plus_squared, minus_squared);
#ifdef field_a24 /* The field has one kernel for a24 a + b. */
    field_a24(plus_squared, E, minus_squared);
#else
    const uint16_t a24 = A24;
    field_mul16(z->Z, E, (const uint8_t *)&a24);
    field_add(plus_squared, minus_squared, z->Z);
#endif
    field_mul(z->Z, E, plus_squared);
}

/* z := a + b = ((f + g)^2 : x (f - g)^2), where f = a.minus b.plus, g = a.plus b.minus, and
   x is the x of a - b. */
FUNCTION void point_add(xz_point *z, const plus_minus *a, const plus_minus *b, const element x)
{
    element f, g, t;
    field_mul(f, a->minus, b->plus);
    field_mul(g, a->plus, b->minus);
    field_add(t, f, g);
    field_sqr(z->X, t);
    field_sub(t, f, g);
    field_sqr(f, t);
    field_mul(z->Z, x, f);
}

INLINE void from_x(xz_point *z, const element x)
{
    field_copy(z->X, x);
    fetch(z->Z, ONE);
}

#endif
