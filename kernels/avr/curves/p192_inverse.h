/* Inversion modulo P-192 in constant time, by Fermat's little theorem. */
#ifndef CURVE_P192_INVERSE_H
#define CURVE_P192_INVERSE_H

#include "field.h"

/* z := a^(p - 2), which is 1 / a, or 0 for 0. In binary the exponent is 127 ones, a zero, 62 ones,
   a zero and a one. `ones6` is a^(2^6 - 1), and so on. z may not be a. */
FUNCTION void invert(element z, const element a)
{
    element ones3, ones6, ones62;
    square_then_multiply(z, a, 1, a);
    square_then_multiply(ones3, z, 1, a);
    square_then_multiply(ones6, ones3, 3, ones3);
    square_then_multiply(z, ones6, 6, ones6);         /* 12 ones */
    square_then_multiply(z, z, 12, z);                /* 24 */
    square_then_multiply(z, z, 6, ones6);             /* 30 */
    square_then_multiply(z, z, 1, a);                 /* 31 */
    square_then_multiply(ones62, z, 31, z);
    square_then_multiply(z, ones62, 62, ones62);      /* 124 */
    square_then_multiply(z, z, 3, ones3);             /* 127 */
    square_then_multiply(z, z, 63, ones62);
    square_then_multiply(z, z, 2, a);
}

#endif
