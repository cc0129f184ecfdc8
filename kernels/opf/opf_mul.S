/* z := a * b / 2^(8n)  (mod p),  p = u * 2^(8n-16) + 1

   void opf_mul(uint8_t *z, const uint8_t *a, const uint8_t *b, uint8_t words, uint16_t u);

   Montgomery multiplication adds the multiple Q * p that clears the lower half of a * b. Here
   p's lowest word is 1, so each word of Q is the negated low word of the running sum T, at no
   multiplication. And p's middle words are 0, so Q[j] * p costs only Q[j] * u.

   Requires  n = 4 * words, 2 <= words <= 64; 2^15 <= u < 2^16.
             a, b: any n-byte values, least significant byte first.
   Ensures   z < 2^(8n). z is congruent, but may be p or more.
   Overlap   a may equal b; z overlaps neither, for it holds Q meanwhile.
   Timing    Branches and addresses depend on n and the pointers only.
   Source    Liu, Großschädl and Wong (2014), Algorithm 1, with s = words. The layout of the
             loops is inferred and may not be theirs. The word product is our own, and a column
             adds its Q[j] * u first, not last. */

#include "avrkit.inc"
#include "words.inc"

#define U0    r22
#define U1    r23
#define LAST  r23   /* n - 4, until U1 comes off the stack. */
#define SPAN  r24   /* The bytes of each operand that a column reads, modulo 256. */
#define STOP  r25   /* The low byte of the address at which a column ends. */

/* T += (the word at Z + offset) * u * 2^16. Requires T < 2^48, as it is after a shift, so that
   the two rows can make T6 and T7 afresh. */
.macro add_q_times_u offset
        ldd  B0, Z + \offset
        ldd  B1, Z + \offset + 1
        ldd  B2, Z + \offset + 2
        ldd  B3, Z + \offset + 3
        row  U0, T2, T3, T4, T5, PL, PH, QL, QH, T5
        row  U1, T3, T4, T5, PH, T6, T7, QL, QH, T6
.endm

.macro store_word b0, b1, b2, b3
.irp byte, \b0, \b1, \b2, \b3
        st   Z+, \byte
.endr
.endm

function opf_mul, CALLEE_SAVED
        movw ZL, r24
        movw XL, r22
        movw YL, r20

phase set_up
        movw U0, r16
        push U1
        mov  LAST, r18
        dec  LAST
        lsl  LAST
        lsl  LAST
        mov  STOP, YL
        clr  SPAN
        clear_sum
        clt                             ; The T flag is set for column s - 1.

; Columns 0 to s - 1 each find one word of Q, and leave it in z.
low_column:
phase multiply
        next_column SPAN
        subi SPAN, -4
        add_column YL, STOP

phase quotient
        clr  PL
        clr  PH
        movw QL, PL
        sub  PL, T0
        sbc  PH, T1
        sbc  QL, T2
        sbc  QH, T3
        store_word PL, PH, QL, QH       ; Q[i] = -T mod 2^32.
        shift_sum                       ; Adding Q[i] would clear the word that is shifted out,
.irp byte, T0, T1, T2, T3, T4           ; and carry just when the negation borrowed.
        adc  \byte, ZERO                ; T4 is at most 64: no carry out.
.endr
        brts low_columns_done
        cpse SPAN, LAST
        rjmp low_column

; Column s - 1 is the first to meet the top word of p, so it starts with Q[0] * u.
phase reduce
        pop  U1
        sub  ZL, SPAN
        sbc  ZH, ZERO
        add_q_times_u 0
        add  ZL, SPAN
        adc  ZH, ZERO
        set
        rjmp low_column

low_columns_done:
phase set_up
        mov  STOP, XL
        subi SPAN, 4
        push SPAN
        sbiw ZL, 4
        sub  ZL, SPAN
        sbc  ZH, ZERO

; Columns s to 2s - 2 each read Q[j], and write word j - 1 of the result over Q[j - 1].
high_column:
phase reduce
        add_q_times_u 4
phase multiply
        next_column SPAN
        add_column XL, STOP
phase store
        store_word T0, T1, T2, T3
        shift_sum
        subi SPAN, 4
        breq 2f
        rjmp high_column

; The top word is in T0..T3, and T4 is the bit above it. The sum is below 2^(8n) + p, so
; subtracting p when that bit is set brings it below 2^(8n), and the last borrow cancels the bit.
2:
phase final_subtraction
        pop  SPAN
        mov  STOP, ZL
        sub  ZL, SPAN
        sbc  ZH, ZERO
        neg  T4                         ; A mask for u. The borrow stands for p's lowest bit.
        and  U0, T4
        and  U1, T4
3:
.rept 4
        ld   r0, Z
        sbc  r0, ZERO
        st   Z+, r0
.endr
        cpse ZL, STOP                   ; Keeps the borrow.
        rjmp 3b
        sbc  T0, ZERO
        sbc  T1, ZERO
        sbc  T2, U0
        sbc  T3, U1
        store_word T0, T1, T2, T3

end_function opf_mul, CALLEE_SAVED
