/* z := a * b / 2^(8n)  (mod m),  by hybrid separated product scanning

   void mont_hsps(uint8_t *z, const uint8_t *a, const uint8_t *b, uint8_t words,
                  const uint8_t *m, const uint8_t *m_prime);

   This is mont_sps on s = words 32-bit words, which load a quarter as many bytes for each byte
   product. First t := a * b, column by column, in 2n bytes of stack. Then the columns of q * m are
   added to it. Each of the lower s finds the word of q that clears it.

   Requires  n = 4 * words, 2 <= words <= 32; m is odd; m_prime = -1 / m mod 2^(8n).
             a, b, m: n-byte values, least significant byte first. a and b may be m or more.
   Ensures   z < 2^(8n). z is congruent, but may be m or more.
   Overlap   a may equal b; z overlaps no input, for it holds q until the result replaces it.
   Timing    Branches and addresses depend on n and the pointers only.
   Source    Liu and Großschädl (2014), as Seo and Kim (2014) report it. The layout of the loops
             is inferred and may not be theirs. The word product is our own. */

#include "avrkit.inc"
#include "montgomery_words.inc"

/* t is the frame's scratch. In column i, FIRST + END is 4 * (i + 1). So after `aim_at_t`, word i of
   t is at Y + WORD. */
#define WORD (SCRATCH - WORD_BYTES)

.macro aim_at_t
        movw YL, ZL
        add  YL, FIRST
        adc  YH, ZERO
        add  YL, END
        adc  YH, ZERO
.endm

/* Moves the low word of T out to t. */
.macro shift_out_to_t
        aim_at_t
        std  Y + WORD, T0
        std  Y + WORD + 1, T1
        std  Y + WORD + 2, T2
        std  Y + WORD + 3, T3
        shift_sum
.endm

/* T += the word of t. Requires T < 2^39, as it is after a shift, so that no carry leaves T4. */
.macro add_word_of_t
        aim_at_t
        ldd  r0, Y + WORD
        add  T0, r0
        ldd  r0, Y + WORD + 1
        adc  T1, r0
        ldd  r0, Y + WORD + 2
        adc  T2, r0
        ldd  r0, Y + WORD + 3
        adc  T3, r0
        adc  T4, ZERO
.endm

function mont_hsps, CALLEE_SAVED
phase set_up
        open_frame N, N

; t := a * b. Columns 0 to s - 1 grow longer, and columns s to 2s - 2 shorter.
phase multiply
low_product_column:
        subi END, -WORD_BYTES
        sum_column A_AT, B_AT
        shift_out_to_t
        cpse END, N
        rjmp low_product_column
        ldi  FIRST, WORD_BYTES
high_product_column:
        sum_column A_AT, B_AT
        shift_out_to_t
        subi FIRST, -WORD_BYTES
        cpse FIRST, N
        rjmp high_product_column
        shift_out_to_t                  ; T is zero again, as a * b fits in t.

phase set_up
        clr  FIRST
        clr  END

; z := (t + q * m) / 2^(8n).
phase reduce
low_reduction_column:
        subi END, -WORD_BYTES
        add_word_of_t
        reduce_low_column
        cpse END, N
        rjmp low_reduction_column
        ldi  FIRST, WORD_BYTES
high_reduction_column:
        add_word_of_t
        sum_column Z_AT, M_AT
        store_result_word
        shift_sum
        subi FIRST, -WORD_BYTES
        cpse FIRST, N
        rjmp high_reduction_column
        add_word_of_t
        store_result_word

phase final_subtraction
        finish T4
        close_frame N, N

end_function mont_hsps, CALLEE_SAVED
