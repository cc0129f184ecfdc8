/* z := 2a, x only, on a Montgomery curve over an optimal prime field

   void ladder_point_double(uint8_t *z, const uint8_t *a);

   Requires  a: (X, Z). Each number has N bytes, and is in Montgomery form.
   Ensures   z is (X, Z), in the same form.
   Overlap   z may be a.
   Timing    Branches and addresses depend on the pointers only.
   Source    Montgomery (1987); timed in Liu, Großschädl and Wong (2014), Table 2. */
#include "montgomery.h"

void ladder_point_double(uint8_t *z, const uint8_t *a)
{
    plus_minus prepared;
    spread(&prepared, (const xz_point *)a);
    point_double((xz_point *)z, &prepared);
}
