/* z := a * b / 2^(8n)  (mod m),  by hybrid finely integrated product scanning

   void mont_hfips(uint8_t *z, const uint8_t *a, const uint8_t *b, uint8_t words,
                   const uint8_t *m, const uint8_t *m_prime);

   This is mont_fips on s = words 32-bit words, which load a quarter as many bytes for each byte
   product. Each column sums its products of a * b, and then of q * m, in registers. Each of the
   lower s finds the word of q that clears it, and the upper s are the result.

   Requires  n = 4 * words, 2 <= words <= 32; m is odd; m_prime = -1 / m mod 2^(8n).
             a, b, m: n-byte values, least significant byte first. a and b may be m or more.
   Ensures   z < 2^(8n). z is congruent, but may be m or more.
   Overlap   a may equal b; z overlaps no input, for it holds q until the result replaces it.
   Timing    Branches and addresses depend on n and the pointers only.
   Source    Liu and Großschädl (2014), as Seo and Kim (2014) report it. The layout of the loops
             is inferred and may not be theirs. The word product is our own. */

#include "avrkit.inc"
#include "montgomery_words.inc"

function mont_hfips, CALLEE_SAVED
phase set_up
        open_frame

; Columns 0 to s - 1 each find one word of q, and leave it in z.
low_column:
phase multiply
        subi END, -WORD_BYTES
        sum_column A_AT, B_AT
        reduce_low_column
        cpse END, N
        rjmp low_column
        ldi  FIRST, WORD_BYTES

; Column s + i reads q from word i + 1 up, so it can write word i of the result over q[i].
high_column:
phase multiply
        sum_column A_AT, B_AT
phase reduce
        sum_column Z_AT, M_AT
        store_result_word
        shift_sum
        subi FIRST, -WORD_BYTES
        cpse FIRST, N
        rjmp high_column
        store_result_word               ; Column 2s - 1 has no products.

phase final_subtraction
        finish T4
        close_frame

end_function mont_hfips, CALLEE_SAVED
