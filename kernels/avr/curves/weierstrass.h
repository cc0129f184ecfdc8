/* Reading, checking and writing affine points on y^2 = x^3 + CURVE_A x + CURVE_B.
   All of this is constant-time. */
#ifndef CURVE_WEIERSTRASS_H
#define CURVE_WEIERSTRASS_H

#include "field.h"

typedef struct {
    element x, y;
} affine_point;

/* z := the point whose plain x and y are given. Says whether they are below p and on the curve. */
FUNCTION mask read_point(affine_point *z, const uint8_t *point)
{
    element s, t, u;
    to_field(z->x, point);
    to_field(z->y, point + N);
    field_sqr(s, z->x);
    field_add(t, s, fetch(u, CURVE_A));
    field_mul(s, t, z->x);
    field_add(t, s, fetch(u, CURVE_B));
    field_sqr(s, z->y);
    fetch(u, PRIME);
    return field_equal(s, t) & is_below(point, u) & is_below(point + N, u);
}

FUNCTION void negate_if(mask wanted, affine_point *a)
{
    element negated;
    field_negate(negated, a->y);
    copy_if(wanted, a->y, negated, N);
}

FUNCTION void write_point(uint8_t *z, const affine_point *a)
{
    from_field(z, a->x);
    from_field(z + N, a->y);
}

#endif
