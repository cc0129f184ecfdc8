/* Doubling and addition in Jacobian coordinates (Cohen, Miyaji and Ono 1998), without branches. */
#ifndef CURVE_JACOBIAN_H
#define CURVE_JACOBIAN_H

#include "weierstrass.h"

/* x = X / Z^2 and y = Y / Z^3. The point at infinity has Z = 0. */
typedef struct {
    element X, Y, Z;
} jacobian_point;

/* z := 2a in 4 squarings and 3 multiplications, or 4 where the curve has a = -3. z may be a.
   With M = 3 X^2 + a Z^4 and S = 4 X Y^2, it is (M^2 - 2S, M (S - X') - 8 Y^4, 2 Y Z). */
FUNCTION void point_double(jacobian_point *z, const jacobian_point *a)
{
    element M, S, s, t;
#if A_IS_MINUS_THREE
    field_sqr(s, a->Z);
    field_add(t, a->X, s);
    field_sub(M, a->X, s);
    field_mul(s, t, M);
#else /* It is zero. */
    field_sqr(s, a->X);
#endif
    field_add(t, s, s);
    field_add(M, t, s);
    field_add(s, a->Y, a->Y);
    field_mul(t, s, a->Z);
    field_copy(z->Z, t);
    field_sqr(s, a->Y);
    field_add(t, s, s);         /* 2 Y^2 */
    field_add(s, t, t);
    field_mul(S, s, a->X);
    field_sqr(s, t);
    field_add(t, s, s);         /* 8 Y^4 */
    field_sqr(s, M);
    field_add(z->Y, S, S);
    field_sub(z->X, s, z->Y);
    field_sub(s, S, z->X);
    field_mul(S, M, s);
    field_sub(z->Y, S, t);
}

/* z := a + b for an affine b, in 8 multiplications and 3 squarings. z may be a.
   With H = x Z^2 - X and R = y Z^3 - Y, it is (R^2 - H^3 - 2 X H^2, R (X H^2 - X') - Y H^3, Z H).
   That is wrong if a is at infinity, and for a = b it gives Z' = 0. Callers must see to those. */
FUNCTION void point_add(jacobian_point *z, const jacobian_point *a, const affine_point *b)
{
    element H, R, HHH, s, t;
    field_sqr(s, a->Z);
    field_mul(t, s, b->x);
    field_sub(H, t, a->X);
    field_mul(t, s, a->Z);
    field_mul(s, t, b->y);
    field_sub(R, s, a->Y);
    field_mul(t, a->Z, H);
    field_copy(z->Z, t);
    field_sqr(s, H);
    field_mul(HHH, s, H);
    field_mul(H, s, a->X);      /* From here, H holds X H^2. */
    field_sqr(s, R);
    field_sub(t, s, HHH);
    field_add(s, H, H);
    field_sub(z->X, t, s);
    field_sub(t, H, z->X);
    field_mul(s, R, t);
    field_mul(t, a->Y, HHH);
    field_sub(z->Y, s, t);
}

FUNCTION void from_affine(jacobian_point *z, const affine_point *a)
{
    field_copy(z->X, a->x);
    field_copy(z->Y, a->y);
    field_copy(z->Z, ONE);
}

/* z := (X c^2, Y c^3). For c = 1 / Z, that is a itself. */
FUNCTION void scale(affine_point *z, const jacobian_point *a, const element c)
{
    element square, cube;
    field_sqr(square, c);
    field_mul(cube, square, c);
    field_mul(z->x, a->X, square);
    field_mul(z->y, a->Y, cube);
}

#endif
