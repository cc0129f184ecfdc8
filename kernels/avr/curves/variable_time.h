/* Jacobian to affine coordinates by Euclid's algorithm, which is quick but NOT constant-time. */
#ifndef CURVE_VARIABLE_TIME_H
#define CURVE_VARIABLE_TIME_H

#include "jacobian.h"

/* z := a, which is not at infinity. field_inv works on plain numbers, so Z is converted from
   Montgomery form first, and its inverse is converted back. */
FUNCTION void to_affine(affine_point *z, const jacobian_point *a)
{
    element s, t;
    from_field(s, a->Z);
    field_inv(t, s);
    to_field(s, t);
    scale(z, a, s);
}

#endif
