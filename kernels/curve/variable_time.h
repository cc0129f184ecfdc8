/* Point arithmetic for public scalars. NOT constant-time: it branches on the points. */
#ifndef CURVE_VARIABLE_TIME_H
#define CURVE_VARIABLE_TIME_H

#include "jacobian.h"

/* Whether a is 0 or p. The lowest byte nearly always settles it. */
FUNCTION uint8_t vanishes(const element a)
{
    return (a[0] == 0 || a[0] == P[0]) && field_is_zero(a);
}

FUNCTION void double_sum(jacobian_point *sum)
{
    if (!vanishes(sum->Z))
        point_double(sum, sum);
}

/* sum := sum + b, with the cases that the formula leaves out. If sum = -b, it rightly gives Z = 0. */
FUNCTION void add_to_sum(jacobian_point *sum, const affine_point *b)
{
    if (vanishes(sum->Z)) {
        from_affine(sum, b);
        return;
    }
    point_add(sum, sum, b);
    if (vanishes(sum->Z) && vanishes(sum->X)) {
        from_affine(sum, b);
        point_double(sum, sum);
    }
}

/* z := a, which is not at infinity. field_inv knows nothing of R, so Z leaves the form and
   comes back. */
FUNCTION void to_affine(affine_point *z, const jacobian_point *a)
{
    element s, t;
    from_field(s, a->Z);
    field_inv(t, s);
    to_field(s, t);
    scale_to_affine(z, a, s);
}

#endif
