/* Montgomery's (1987) formulas for x alone on B y^2 = x^3 + A x^2 + x. There are no branches. */
#ifndef CURVE_MONTGOMERY_H
#define CURVE_MONTGOMERY_H

#include "field.h"

/* x = X / Z. The point at infinity has Z = 0. */
typedef struct {
    element X, Z;
} xz_point;

/* Both formulas start from F = X + Z and G = X - Z, so a step of the ladder finds them once. */
typedef struct {
    element F, G;
} spread_point;

FUNCTION void spread(spread_point *z, const xz_point *a)
{
    field_add(z->F, a->X, a->Z);
    field_sub(z->G, a->X, a->Z);
}

/* z := 2a = (F^2 G^2 : E (G^2 + a24 E)), where E = F^2 - G^2 and a24 = (A + 2) / 4. */
FUNCTION void point_double(xz_point *z, const spread_point *a)
{
    element FF, GG, E;
    field_sqr(FF, a->F);
    field_sqr(GG, a->G);
    field_mul(z->X, FF, GG);
    field_sub(E, FF, GG);
    field_mul16(z->Z, E, A24);
    field_add(FF, GG, z->Z);
    field_mul(z->Z, E, FF);
}

/* z := a + b = ((f + g)^2 : x (f - g)^2), where f = G_a F_b, g = F_a G_b, and x is that of a - b. */
FUNCTION void point_add(xz_point *z, const spread_point *a, const spread_point *b, const element x)
{
    element f, g, t;
    field_mul(f, a->G, b->F);
    field_mul(g, a->F, b->G);
    field_add(t, f, g);
    field_sqr(z->X, t);
    field_sub(t, f, g);
    field_sqr(f, t);
    field_mul(z->Z, x, f);
}

#endif
