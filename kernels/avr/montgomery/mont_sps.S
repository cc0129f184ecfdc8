/* z := a * b / 2^(8n)  (mod m),  by separated product scanning

   void mont_sps(uint8_t *z, const uint8_t *a, const uint8_t *b, uint8_t words,
                 const uint8_t *m, const uint8_t *m_prime);

   First t := a * b, column by column, in 2n bytes of stack. Then the columns of q * m are added to
   it. Each of the lower n finds the byte of q that clears it, and the upper n are the result.

   Requires  n = 4 * words, 1 <= words <= 16; m is odd; m_prime = -1 / m mod 2^(8n).
             a, b, m: n-byte values, least significant byte first. a and b may be m or more.
   Ensures   z < 2^(8n). z is congruent, but may be m or more.
   Overlap   a may equal b; z overlaps no input, for it holds q until the result replaces it.
   Timing    Branches and addresses depend on n and the pointers only.
   Source    The separated order of Koç, Acar and Kaliski (1996), with the columns of Comba (1990),
             on 8-bit words. The layout of the loops is inferred. */

#include "avrkit.inc"
#include "montgomery_bytes.inc"

function mont_sps, SAVED
phase set_up
        take_arguments
        reserve_product

; t := a * b. Columns 0 to n - 1 grow longer, and columns n to 2n - 1 shrink to nothing.
phase multiply
low_product_column:
        inc  END
        sum_column A_AT, B_AT
        shift_out
        cpse END, N
        rjmp low_product_column
high_product_column:
        inc  FIRST
        sum_column A_AT, B_AT
        shift_out
        cpse FIRST, N
        rjmp high_product_column

phase set_up
        step_back                       ; T is zero again, as a * b fits in t.
        step_back
        clr  FIRST
        clr  END

; t += q * m, of which only the upper half is stored.
phase reduce
low_reduction_column:
        inc  END
        ld   BYTE, Z+
        add_byte BYTE
        reduce_low_column
        cpse END, N
        rjmp low_reduction_column
high_reduction_column:
        inc  FIRST
        ld   BYTE, Z
        add_byte BYTE
        sum_column Z_AT, M_AT
        shift_out
        cpse FIRST, N
        rjmp high_reduction_column

phase final_subtraction
        step_back
        finish ZL, T0
        shrink_stack N, N

end_function mont_sps, SAVED
