/* z := a^2

   void sqr_rps(uint8_t *z, const uint8_t *a, uint8_t words);

   Each product of two different words is computed once, by reverse product scanning, and each
   column's sum of them is doubled. The square of a word takes ten byte products, so there are
   n(n + 1) / 2 in all.

   Requires  n = 4 * words, 2 <= words <= 64.
             a: any n-byte value, least significant byte first.
   Ensures   z has 2n bytes.
   Overlap   z does not overlap a.
   Timing    Branches and addresses depend on n and the pointers only.
   Source    Liu, Seo, Großschädl and Kim (2015). The word product is inferred from their
             abstract, and may not be theirs. The doubling and the square of a word are our own. */

#include "avrkit.inc"
#include "rps.inc"

function sqr_rps, CALLEE_SAVED
        movw ZL, r24                    ; z
        movw XL, r22                    ; a
        mov  WORDS, r20
        rps_square
end_function sqr_rps, CALLEE_SAVED
