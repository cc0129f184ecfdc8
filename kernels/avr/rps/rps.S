/* z := a * b

   void rps(uint8_t *z, const uint8_t *a, const uint8_t *b, uint8_t words);

   Reverse product scanning sums the columns of 32-bit words. It cuts each word product into four
   groups of 2 x 2 bytes, and runs a group's byte products from the highest to the lowest. Two
   registers, the carry catchers, count the groups' carries, which are added once for each column.

   Requires  n = 4 * words, 2 <= words <= 64.
             a, b: any n-byte values, least significant byte first.
   Ensures   z has 2n bytes.
   Overlap   a may equal b; z overlaps neither.
   Timing    Branches and addresses depend on n and the pointers only.
   Source    Liu, Seo, Großschädl and Kim (2015). Their abstract gives the word size, the reverse
             order and the two carry catchers. The rest of the construction is inferred, and may
             not be theirs: in particular, that columns run up and down in turn. */

#include "avrkit.inc"
#include "rps.inc"

function rps, CALLEE_SAVED
        movw ZL, r24                    ; z
        movw XL, r22                    ; a
        movw YL, r20                    ; b
        mov  WORDS, r18
        rps_multiply
end_function rps, CALLEE_SAVED
