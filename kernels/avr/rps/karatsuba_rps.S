/* z := a * b

   void karatsuba_rps(uint8_t *z, const uint8_t *a, const uint8_t *b, uint8_t words);

   Karatsuba's method makes a product from three of half the length. It calls itself for those,
   until they are short enough for reverse product scanning to be faster.

   Requires  n = 4 * words, 2 <= words <= 64. The stack needs up to 2n + 100 bytes.
             a, b: any n-byte values, least significant byte first.
   Ensures   z has 2n bytes.
   Overlap   a may equal b; z overlaps neither, for it also holds the differences of halves.
   Timing    Branches and addresses depend on n and the pointers only.
   Source    Liu, Seo, Großschädl and Kim (2015). The construction is inferred from their
             abstract, and may not be theirs: it gives neither the depth nor the form of the
             middle product. Ours is subtractive, as in Hutter and Schwabe (2014). */

#include "avrkit.inc"
#include "karatsuba_words.inc"

#define FEWEST_TO_SPLIT 8   /* Words. A shorter product is faster whole. */

function karatsuba_rps, CALLEE_SAVED
        movw ZL, r24                    ; z
        movw XL, r22                    ; a
        movw YL, r20                    ; b
phase split
        mov  WORDS, r18
        rcall product
end_function karatsuba_rps, CALLEE_SAVED

        karatsuba product, 2, rps_multiply, FEWEST_TO_SPLIT
