/* z := a * b / 2^(8n)  (mod p),  p = u * 2^(8n-16) + 1

   void opf_mul(uint8_t *z, const uint8_t *a, const uint8_t *b, uint8_t words, uint16_t u);

   Montgomery multiplication adds the multiple q * p that clears the lower half of a * b. Here
   p's lowest word is 1, so each word of q is the negated low word of the running sum T, at no
   multiplication. And p's middle words are 0, so q[j] * p costs only q[j] * u.

   Requires  n = 4 * words, 2 <= words <= 64; 2^15 <= u < 2^16.
             a, b: any n-byte values, least significant byte first.
   Ensures   z < 2^(8n). z is congruent, but may be p or more.
   Overlap   a may equal b; z overlaps neither, for it holds q until the result replaces it.
   Timing    Branches and addresses depend on n and the pointers only.
   Source    Liu, Großschädl and Wong (2014), Algorithm 1, with s = words. The layout of the
             loops is inferred and may not be theirs. The word product is our own, and a column
             adds its q[j] * u first, not last. */

#include "avrkit.inc"
#include "words.inc"
#include "rolled_reduction.inc"

function opf_mul, CALLEE_SAVED
        movw ZL, r24                    ; z
        movw XL, r22                    ; a
        movw YL, r20                    ; b

phase set_up
        start_low_columns r18, r16      ; words, u

; Columns 0 to s - 1 each find one word of q, and leave it in z.
low_column:
phase multiply
        next_column SPAN
        subi SPAN, -WORD_BYTES
        add_column YL, STOP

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
        mov  STOP, XL
        start_high_columns

; Columns s to 2s - 2 each read q[j], and write word j - 1 of the result over q[j - 1].
high_column:
phase reduce
        add_q_times_u WORD_BYTES
phase multiply
        next_column SPAN
        add_column XL, STOP
phase store
        store_at_z T0, T1, T2, T3
        shift_sum
        subi SPAN, WORD_BYTES
        breq 2f
        rjmp high_column

2:
phase final_subtraction
        subtract_p_if_over

end_function opf_mul, CALLEE_SAVED
