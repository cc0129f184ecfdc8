/* z := k * point, on a GLV curve over an optimal prime field, as in the textbook

   uint8_t opf_double_and_add(uint8_t *z, const uint8_t *k, const uint8_t *point);

   Below the leading one of k, it doubles for every bit and adds only for a one. So whoever can
   tell a doubling from an addition can read k. This kernel exists to show that leak.

   Requires  k: N bytes. point: x then y, N bytes each. Least significant bytes come first.
   Ensures   Returns 0, with z as x then y, both below p. For bad operands z is zero, and it returns
             1 unless 0 < k < ORDER; otherwise 2, if x or y is p or more, or they are off the curve.
   Overlap   z overlaps neither operand.
   Timing    NOT constant-time: it gives every bit of k away.
   Source    Hankerson, Menezes and Vanstone (2004), the left-to-right binary method. */
#include "variable_time.h"

uint8_t opf_double_and_add(uint8_t *z, const uint8_t *k, const uint8_t *point)
{
    affine_point base;
    uint8_t status = verdict(z, 2 * N, is_valid_scalar(k), read_point(&base, point));
    if (status != OK)
        return status;

    uint8_t i = ORDER_BITS - 1;
    while (!bit_of(k, i))
        i--;

    /* Before an addition the sum is from 2 to ORDER - 3 times the point, so it is neither
       infinity nor plus or minus the point, the cases that point_add cannot handle. */
    jacobian_point sum;
    from_affine(&sum, &base);
    while (i--) {
        point_double(&sum, &sum);
        if (bit_of(k, i))
            point_add(&sum, &sum, &base);
    }
    to_affine(&base, &sum);
    write_point(z, &base);
    return OK;
}
