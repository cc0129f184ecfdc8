/* z := a * b / 2^(8n)  (mod m),  by finely integrated operand scanning

   void mont_fios(uint8_t *z, const uint8_t *a, const uint8_t *b, uint8_t words,
                  const uint8_t *m, const uint8_t *m_prime);

   The rows a[i] * b and q[i] * m share one inner loop, so each byte of the sum t is loaded and
   stored once for both. The price is a carry of nine bits.

   Requires  n = 4 * words, 1 <= words <= 16; m is odd; m_prime = -1 / m mod 2^(8n).
             a, b, m: n-byte values, least significant byte first. a and b may be m or more.
   Ensures   z < 2^(8n). z is congruent, but may be m or more.
   Overlap   a may equal b; z overlaps no input, for it holds t until the result replaces it.
   Timing    Branches and addresses depend on n and the pointers only.
   Source    Koç, Acar and Kaliski (1996), on 8-bit words. They pass the carry of a[i] * b[j] up
             through t. Here it joins that of q[i] * m[j] in registers, in constant time. */

#include "avrkit.inc"
#include "montgomery_bytes.inc"

function mont_fios, SAVED
phase set_up
        take_arguments
        movw ZL, Z_AT
        clear_n_bytes
        clr  TOP

; t := (t + a[i] * b + q[i] * m) / 256 < 2^(8n) + m. t is in z, and its top bit in TOP.
; X moves up b, Y up m and Z up t. Step 0 finds q[i], and stores nothing.
double_row:
phase multiply
        movw XL, A_AT
        ld   A_I, X+
        movw A_AT, XL
        movw XL, B_AT
        movw ZL, Z_AT
        ld   T0, Z                      ; T1 and T2 are zero.
        add_product A_I, X+
phase quotient
        find_quotient T0
phase reduce
        aim_at_row M_AT
        add_product Q_I, Y+
        shift_sum

; T is the carry. It stays within nine bits, since 511 + 255 + 2 * 255^2 = 511 * 256.
step:
phase multiply
        ldd  BYTE, Z + 1
        add_byte BYTE
        add_product A_I, X+
phase reduce
        add_product Q_I, Y+
        shift_out
        cpse YL, STOP
        rjmp step

        add_byte TOP
        shift_out
        mov  TOP, T0
        inc  ROW
        cpse ROW, N
        rjmp double_row

phase final_subtraction
        finish Z_AT, TOP

end_function mont_fios, SAVED
