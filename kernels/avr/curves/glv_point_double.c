/* z := 2a, on y^2 = x^3 + CURVE_B over an optimal prime field

   void glv_point_double(uint8_t *z, const uint8_t *a);

   Requires  a: Jacobian (X, Y, Z). Each number has N bytes, and is in Montgomery form.
   Ensures   z is Jacobian, in the same form.
   Overlap   z may be a.
   Timing    Branches and addresses depend on the pointers only.
   Source    Cohen, Miyaji and Ono (1998); timed in Liu, Großschädl and Wong (2014), Table 2. */
#include "jacobian.h"

void glv_point_double(uint8_t *z, const uint8_t *a)
{
    point_double((jacobian_point *)z, (const jacobian_point *)a);
}
