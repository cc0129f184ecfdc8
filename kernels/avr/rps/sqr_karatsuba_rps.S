/* z := a^2

   void sqr_karatsuba_rps(uint8_t *z, const uint8_t *a, uint8_t words);

   Karatsuba's method makes a square from three of half the length, and the middle one needs no
   sign. It calls itself until the squares are so short that reverse product scanning is faster.

   Requires  n = 4 * words, 2 <= words <= 64. The stack needs up to 2n + 100 bytes.
             a: any n-byte value, least significant byte first.
   Ensures   z has 2n bytes.
   Overlap   z does not overlap a, for it also holds the difference of a's halves.
   Timing    Branches and addresses depend on n and the pointers only.
   Source    Liu, Seo, Großschädl and Kim (2015). The construction is inferred from their
             abstract, and may not be theirs: it gives neither the depth nor the form of the
             middle square. Ours is subtractive, as in Hutter and Schwabe (2014). */

#include "avrkit.inc"
#include "karatsuba_words.inc"

#define FEWEST_TO_SPLIT 14  /* Words. A shorter square is faster whole. */

function sqr_karatsuba_rps, CALLEE_SAVED
        movw ZL, r24                    ; z
        movw XL, r22                    ; a
phase split
        mov  WORDS, r20
        rcall square
end_function sqr_karatsuba_rps, CALLEE_SAVED

        karatsuba square, 1, rps_square, FEWEST_TO_SPLIT
