/* z := a * b / 2^(8n)  (mod m),  by finely integrated product scanning

   void mont_fips(uint8_t *z, const uint8_t *a, const uint8_t *b, uint8_t words,
                  const uint8_t *m, const uint8_t *m_prime);

   Each column sums its products of a * b and of q * m in registers, so no partial sum is ever
   stored. Each of the lower n finds the byte of q that clears it, and the upper n are the result.

   Requires  n = 4 * words, 1 <= words <= 16; m is odd; m_prime = -1 / m mod 2^(8n).
             a, b, m: n-byte values, least significant byte first. a and b may be m or more.
   Ensures   z < 2^(8n). z is congruent, but may be m or more.
   Overlap   a may equal b; z overlaps no input, for it holds q until the result replaces it.
   Timing    Branches and addresses depend on n and the pointers only.
   Source    Koç, Acar and Kaliski (1996), on 8-bit words. Their inner loop alternates the two
             kinds of product. With three pointers, a column here takes those of a * b first. */

#include "avrkit.inc"
#include "montgomery_bytes.inc"

function mont_fips, SAVED
phase set_up
        take_arguments
        movw ZL, Z_AT

; Columns 0 to n - 1 each find one byte of q, and leave it in z.
low_column:
phase multiply
        inc  END
        sum_column A_AT, B_AT
        reduce_low_column
        cpse END, N
        rjmp low_column

; Column n + i reads q from byte i + 1 up, so it can write byte i of the result over q[i].
high_column:
phase multiply
        inc  FIRST
        sum_column A_AT, B_AT
phase reduce
        sum_column Z_AT, M_AT
        shift_out
        cpse FIRST, N
        rjmp high_column

phase final_subtraction
        finish Z_AT, T0

end_function mont_fips, SAVED
