/* z := a + b  (mod p),  p = u * 2^(8n-16) + 1

   void opf_add(uint8_t *z, const uint8_t *a, const uint8_t *b, uint8_t words, uint16_t u);

   Reduction is incomplete: the sum is never compared with p, but only made to fit n bytes. Its
   carry becomes a mask (0xff or 0), and p AND that mask is subtracted. This is done twice, because
   a and b may both be above p.

   Requires  n = 4 * words, 2 <= words <= 64; 2^15 <= u < 2^16.
             a, b: any n-byte values, least significant byte first.
   Ensures   z < 2^(8n). z is congruent, but may be p or more.
   Overlap   Any of z, a and b may be the same buffer.
   Timing    Branches and addresses depend on n and the pointers only.
   Source    Liu, Großschädl and Wong (2014), Section 3.2. They finish one subtraction before
             finding the second mask. We find both masks from the top two bytes, so that the
             subtractions share a pass. The results differ only for a + b = 2^(8n) + p - 1, from
             which we take 2p. */

#include "avrkit.inc"
#include "rolled_add_sub.inc"

function opf_add, YL, YH
        opf_sum add, adc, sub, sbc
end_function opf_add, YL, YH
