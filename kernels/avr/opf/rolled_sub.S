/* z := a - b  (mod p),  p = u * 2^(8n-16) + 1

   void opf_sub(uint8_t *z, const uint8_t *a, const uint8_t *b, uint8_t words, uint16_t u);

   Reduction is incomplete: the difference is only made to fit n bytes. Its borrow becomes a mask
   (0xff or 0), and p AND that mask is added. This is done twice, because b may exceed a by more
   than p.

   Requires  n = 4 * words, 2 <= words <= 64; 2^15 <= u < 2^16.
             a, b: any n-byte values, least significant byte first.
   Ensures   z < 2^(8n). z is congruent, but may be p or more.
   Overlap   Any of z, a and b may be the same buffer.
   Timing    Branches and addresses depend on n and the pointers only.
   Source    Liu, Großschädl and Wong (2014), Section 3.2. They finish one addition before
             finding the second mask. We find both masks from the top two bytes, so that the
             additions share a pass. The results differ only for a - b = -p, which gives p
             here and 0 there. */

#include "avrkit.inc"
#include "rolled_add_sub.inc"

function opf_sub, YL, YH
        opf_sum sub, sbc, add, adc
end_function opf_sub, YL, YH
