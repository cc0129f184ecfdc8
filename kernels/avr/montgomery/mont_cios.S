/* z := a * b / 2^(8n)  (mod m),  by coarsely integrated operand scanning

   void mont_cios(uint8_t *z, const uint8_t *a, const uint8_t *b, uint8_t words,
                  const uint8_t *m, const uint8_t *m_prime);

   A row of a * b alternates with the row q[i] * m that clears the lowest byte of the sum t, which
   is then shifted out. So t is below 2^(8n) + m after each pair, and needs no stack.

   Requires  n = 4 * words, 1 <= words <= 16; m is odd; m_prime = -1 / m mod 2^(8n).
             a, b, m: n-byte values, least significant byte first. a and b may be m or more.
   Ensures   z < 2^(8n). z is congruent, but may be m or more.
   Overlap   a may equal b; z overlaps no input, for it holds t until the result replaces it.
   Timing    Branches and addresses depend on n and the pointers only.
   Source    Koç, Acar and Kaliski (1996), on 8-bit words. The bytes of t from n up stay in
             registers. */

#include "avrkit.inc"
#include "montgomery_bytes.inc"

function mont_cios, SAVED
phase set_up
        take_arguments
        movw ZL, Z_AT
        clear_n_bytes
        movw XL, A_AT

; t := (t + a[i] * b + q[i] * m) / 256. The lower n bytes of t are in z, and the rest is T.
two_rows:
phase multiply
        ld   A_I, X+
        movw ZL, Z_AT
        add_row A_I, B_AT
        add_byte CARRY                  ; T was one bit, so it is at most 256.
        reduce_row_and_shift
        add_byte CARRY
        shift_out
        inc  ROW
        cpse ROW, N
        rjmp two_rows

phase final_subtraction
        finish Z_AT, T0

end_function mont_cios, SAVED
