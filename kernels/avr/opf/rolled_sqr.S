/* z := a^2 / 2^(8n)  (mod p),  p = u * 2^(8n-16) + 1

   void opf_sqr(uint8_t *z, const uint8_t *a, uint8_t words, uint16_t u);

   The columns and the reduction are those of opf_mul, but a column computes each product of two
   different words once, and doubles their sum. With s = words, that is 8s^2 + 10s byte products.

   Requires  n = 4 * words, 2 <= words <= 64; 2^15 <= u < 2^16.
             a: any n-byte value, least significant byte first.
   Ensures   z < 2^(8n). z is congruent, but may be p or more.
   Overlap   z does not overlap a, for it holds q until the result replaces it.
   Timing    Branches and addresses depend on n and the pointers only.
   Source    Liu, Großschädl and Wong (2014), Section 3.3. The layout of the loops is inferred
             and may not be theirs. They double each word product, where we double each column;
             and they count twelve byte products for the square of a word, where we use ten. */

#include "avrkit.inc"
#include "words.inc"
#include "word_squares.inc"
#include "rolled_reduction.inc"

function opf_sqr, CALLEE_SAVED
        movw ZL, r24                    ; z
        movw XL, r22                    ; a

phase set_up
        movw YL, XL
        start_low_columns r20, r18      ; words, u

; Columns 0 to s - 1 each find one word of q, and leave it in z.
low_column:
phase double
        halve_sum T7, T6, T5, T4, T3, T2, T1, T0
phase multiply
        mov  PL, SPAN                   ; Each pointer has moved through half of the last column.
        lsr  PL
        next_column PL
        subi SPAN, -WORD_BYTES
        add_square_column STOP

phase quotient
        find_quotient_word
        brts low_columns_done
        cpse SPAN, LAST
        rjmp low_column

; Column s - 1 is the first to meet the top word of p, so it starts with q[0] * u.
phase reduce
        start_last_low_column
        rjmp low_column

low_columns_done:
phase set_up
        start_high_columns

; Columns s to 2s - 2 each read q[j], and write word j - 1 of the result over q[j - 1].
high_column:
phase reduce
        add_q_times_u WORD_BYTES
phase double
        halve_sum T7, T6, T5, T4, T3, T2, T1, T0
phase multiply
        mov  PL, SPAN                   ; The column's middle moves up half a word, and its
        lsr  PL                         ; ends lie SPAN / 2 from there.
        subi PL, WORD_BYTES / 2
        next_column PL
        add_square_column STOP
phase store
        store_at_z T0, T1, T2, T3
        shift_sum
        subi SPAN, WORD_BYTES
        breq 2f
        rjmp high_column

2:
phase final_subtraction
        subtract_p_if_over

end_function opf_sqr, CALLEE_SAVED
