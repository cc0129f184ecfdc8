/* Doubling and addition in Jacobian coordinates (Cohen, Miyaji and Ono 1998), without branches. */
#ifndef CURVE_JACOBIAN_H
#define CURVE_JACOBIAN_H

#include "weierstrass.h"

/* x = X / Z^2 and y = Y / Z^3, so that a division becomes a multiplication of Z. The point
   at infinity has Z = 0. */
typedef struct {
    element X, Y, Z;
} jacobian_point;

/* z := 2a in 4 squarings and 3 multiplications, or 4 if CURVE_A is -3. z may be a.
   With slope = 3 X^2 + CURVE_A Z^4 and XYY4 = 4 X Y^2, it is

       X' = slope^2 - 2 XYY4,    Y' = slope (XYY4 - X') - 8 Y^4,    Z' = 2 Y Z. */
FUNCTION void point_double(jacobian_point *z, const jacobian_point *a)
{
    element slope, XYY4, s, t;
#if A_IS_MINUS_THREE
    field_sqr(s, a->Z);
    field_add(t, a->X, s);
    field_sub(slope, a->X, s);
    field_mul(s, t, slope);
#else /* CURVE_A is zero. */
    field_sqr(s, a->X);
#endif
    field_add(t, s, s);
    field_add(slope, t, s);
    field_add(s, a->Y, a->Y);
    field_mul(t, s, a->Z);
    field_copy(z->Z, t);
    field_sqr(s, a->Y);
    field_add(t, s, s);         /* 2 Y^2 */
    field_add(s, t, t);
    field_mul(XYY4, s, a->X);
    field_sqr(s, t);
    field_add(t, s, s);         /* 8 Y^4 */
    field_sqr(s, slope);
    field_add(z->Y, XYY4, XYY4);
    field_sub(z->X, s, z->Y);
    field_sub(s, XYY4, z->X);
    field_mul(XYY4, slope, s);
    field_sub(z->Y, XYY4, t);
}

/* z := a + b for an affine b, in 8 multiplications and 3 squarings. z may be a.
   With dx = x Z^2 - X and dy = y Z^3 - Y, it is

       X' = dy^2 - dx^3 - 2 X dx^2,    Y' = dy (X dx^2 - X') - Y dx^3,    Z' = Z dx.

   That is wrong if a is at infinity, and for a = b it gives Z' = 0. The caller must avoid
   or handle those cases. */
FUNCTION void point_add(jacobian_point *z, const jacobian_point *a, const affine_point *b)
{
    element dx, dy, dx_cubed, s, t;
    field_sqr(s, a->Z);
    field_mul(t, s, b->x);
    field_sub(dx, t, a->X);
    field_mul(t, s, a->Z);
    field_mul(s, t, b->y);
    field_sub(dy, s, a->Y);
    field_mul(t, a->Z, dx);
    field_copy(z->Z, t);
    field_sqr(s, dx);
    field_mul(dx_cubed, s, dx);
    field_mul(dx, s, a->X);     /* From here, dx holds X dx^2. */
    field_sqr(s, dy);
    field_sub(t, s, dx_cubed);
    field_add(s, dx, dx);
    field_sub(z->X, t, s);
    field_sub(t, dx, z->X);
    field_mul(s, dy, t);
    field_mul(t, a->Y, dx_cubed);
    field_sub(z->Y, s, t);
}

FUNCTION void from_affine(jacobian_point *z, const affine_point *a)
{
    field_copy(z->X, a->x);
    field_copy(z->Y, a->y);
    fetch(z->Z, ONE);
}

/* z := (X c^2, Y c^3). For c = 1 / Z, that is a in affine coordinates. */
FUNCTION void scale(affine_point *z, const jacobian_point *a, const element c)
{
    element square, cube;
    field_sqr(square, c);
    field_mul(cube, square, c);
    field_mul(z->x, a->X, square);
    field_mul(z->y, a->Y, cube);
}

#endif
