/* z := a + b, on y^2 = x^3 + CURVE_B over an optimal prime field

   void glv_point_add(uint8_t *z, const uint8_t *a, const uint8_t *b);

   Requires  a: Jacobian (X, Y, Z), not at infinity. b: affine (x, y), with another x than a's.
             Each number has N bytes, and is in Montgomery form.
   Ensures   z is Jacobian, in the same form.
   Overlap   z may be a, and does not overlap b.
   Timing    Branches and addresses depend on the pointers only.
   Source    Cohen, Miyaji and Ono (1998); timed in Liu, Großschädl and Wong (2014), Table 2. */
#include "jacobian.h"

void glv_point_add(uint8_t *z, const uint8_t *a, const uint8_t *b)
{
    point_add((jacobian_point *)z, (const jacobian_point *)a, (const affine_point *)b);
}
