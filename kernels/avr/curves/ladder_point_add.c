/* z := a + b, x only, on a Montgomery curve over an optimal prime field

   void ladder_point_add(uint8_t *z, const uint8_t *a, const uint8_t *b, const uint8_t *difference);

   Requires  a, b: (X, Z), with different x. difference: the x of a - b, which is not 0.
             Each number has N bytes, and is in Montgomery form.
   Ensures   z is (X, Z), in the same form.
   Overlap   z does not overlap difference.
   Timing    Branches and addresses depend on the pointers only.
   Source    Montgomery (1987); timed in Liu, Großschädl and Wong (2014), Table 2. */
#include "montgomery.h"

void ladder_point_add(uint8_t *z, const uint8_t *a, const uint8_t *b, const uint8_t *difference)
{
    plus_minus first, second;
    spread(&first, (const xz_point *)a);
    spread(&second, (const xz_point *)b);
    point_add((xz_point *)z, &first, &second, difference);
}
