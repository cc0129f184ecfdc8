/* z := a * b / 2^(8n)  (mod m),  by separated operand scanning

   void mont_sos(uint8_t *z, const uint8_t *a, const uint8_t *b, uint8_t words,
                 const uint8_t *m, const uint8_t *m_prime);

   First t := a * b, row by row, in 2n bytes of stack. Then n more rows each add the q[i] * m that
   clears byte i of t. The upper half of t is then the result.

   Requires  n = 4 * words, 1 <= words <= 16; m is odd; m_prime = -1 / m mod 2^(8n).
             a, b, m: n-byte values, least significant byte first. a and b may be m or more.
   Ensures   z < 2^(8n). z is congruent, but may be m or more.
   Overlap   a may equal b; z overlaps no input.
   Timing    Branches and addresses depend on n and the pointers only.
   Source    Koç, Acar and Kaliski (1996), on 8-bit words. They pass the last carry of a
             reduction row up through t. Here the next row adds it, in constant time. */

#include "avrkit.inc"
#include "montgomery_bytes.inc"

function mont_sos, SAVED
phase set_up
        take_arguments
        reserve_product
        clear_n_bytes
        movw XL, A_AT

; t += a[i] * b * 256^i. Each row starts with Z at t[i].
product_row:
phase multiply
        ld   A_I, X+
        add_row A_I, B_AT
        st   Z+, CARRY
        step_back
        inc  ROW
        cpse ROW, N
        rjmp product_row

phase set_up
        step_back
        clr  ROW
        clr  TOP

; t += q[i] * m * 256^i.
reduction_row:
phase quotient
        ld   BYTE, Z
        find_quotient BYTE
phase reduce
        add_row Q_I, M_AT
        ld   BYTE, Z                    ; t[n + i] += CARRY + the bit out of t[n + i - 1].
        lsr  TOP
        adc  BYTE, CARRY
        rol  TOP
        st   Z+, BYTE
        step_back
        inc  ROW
        cpse ROW, N
        rjmp reduction_row

phase final_subtraction
        finish ZL, TOP
        shrink_stack N, N

end_function mont_sos, SAVED
