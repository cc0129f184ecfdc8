/* z := a * b / 2^(8n)  (mod m),  by coarsely integrated hybrid scanning

   void mont_cihs(uint8_t *z, const uint8_t *a, const uint8_t *b, uint8_t words,
                  const uint8_t *m, const uint8_t *m_prime);

   Only the lower half of a * b is computed at first, as t. Each row q[i] * m then clears the lowest
   byte of t, and shifting that out makes room for one more column of a * b. "Hybrid" means this
   mixture of rows and columns, not the wide words of Gura et al.

   Requires  n = 4 * words, 1 <= words <= 16; m is odd; m_prime = -1 / m mod 2^(8n).
             a, b, m: n-byte values, least significant byte first. a and b may be m or more.
   Ensures   z < 2^(8n). z is congruent, but may be m or more.
   Overlap   a may equal b; z overlaps no input, for it holds t until the result replaces it.
   Timing    Branches and addresses depend on n and the pointers only.
   Source    Koç, Acar and Kaliski (1996), on 8-bit words. The lower half of a * b goes by
             columns, as Seo and Kim (2014) describe it. The bytes of t from n up stay in
             registers. */

#include "avrkit.inc"
#include "montgomery_bytes.inc"

function mont_cihs, SAVED
phase set_up
        take_arguments
        movw ZL, Z_AT

; t := columns 0 to n - 1 of a * b. The lower n bytes of t are in z, and the rest is T.
low_column:
phase multiply
        inc  END
        sum_column A_AT, B_AT
        shift_out
        cpse END, N
        rjmp low_column

; t := (t + q[i] * m) / 256, and then column n + i of a * b is added at its byte n - 1.
row_and_column:
        reduce_row_and_shift
        add_byte CARRY
phase multiply
        inc  FIRST
        sum_column A_AT, B_AT
        shift_out
        cpse FIRST, N
        rjmp row_and_column

phase final_subtraction
        finish Z_AT, T0

end_function mont_cihs, SAVED
