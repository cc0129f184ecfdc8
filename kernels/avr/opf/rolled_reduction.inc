/* The steps of Montgomery reduction by p = u * 2^(8n-16) + 1, between the columns of a product.

   With s = n / 4, the low columns 0 to s - 1 leave the quotient q in z, and the high columns
   write the result over it. Z moves up through z twice, once for each. Between columns:

       columns        r23      the T flag   pushed on the stack
       0 to s - 2     LAST     clear        U1
       s - 1          U1       set          nothing
       s to 2s - 2    U1       set          n - 4 */
#ifndef ROLLED_REDUCTION_INC
#define ROLLED_REDUCTION_INC

#include "words.inc"

#define U0   r22
#define U1   r23
#define LAST r23  /* n - 4, until U1 comes off the stack. */
#define SPAN r24  /* The bytes of each operand that a column reads, modulo 256. */
#define STOP r25  /* The low byte of the address at which a column ends. */

/* T += (the word at Z + offset) * u * 2^16. Requires T < 2^48, as it is after a shift, so that
   the two rows can write T6 and T7 without adding to them. */
.macro add_q_times_u offset
        ldd  B0, Z + \offset
        ldd  B1, Z + \offset + 1
        ldd  B2, Z + \offset + 2
        ldd  B3, Z + \offset + 3
        row  U0, T2, T3, T4, T5, PL, PH, P2L, P2H, T5
        row  U1, T3, T4, T5, PH, T6, T7, P2L, P2H, T6
.endm

/* T := 0, with Y at the start of its operand. Pushes U1. */
.macro start_low_columns words, u
        movw U0, \u
        push U1
        mov  LAST, \words
        dec  LAST
        lsl  LAST
        lsl  LAST
        mov  STOP, YL
        clr  SPAN
        clear_sum
        clt                             ; The T flag is set for column s - 1.
.endm

/* Stores the next word of q, and T := (T + that word) / 2^32. */
.macro find_quotient_word
        clr  PL
        clr  PH
        movw P2L, PL
        sub  PL, T0
        sbc  PH, T1
        sbc  P2L, T2
        sbc  P2H, T3
        store_at_z PL, PH, P2L, P2H     ; q[i] = -T mod 2^32.
        shift_sum                       ; Adding q[i] would clear the word that is shifted out,
.irp byte, T0, T1, T2, T3, T4           ; and carry exactly when the negation borrowed.
        adc  \byte, ZERO                ; T4 is at most 64: no carry out.
.endr
.endm

/* T += q[0] * u * 2^16, when SPAN is n - 4. Pops U1, and sets the T flag. */
.macro start_last_low_column
        pop  U1
        sub  ZL, SPAN
        sbc  ZH, ZERO
        add_q_times_u 0
        add  ZL, SPAN
        adc  ZH, ZERO
        set
.endm

/* Takes Z back to q[0]. SPAN := n - 4, which is also pushed. */
.macro start_high_columns
        subi SPAN, WORD_BYTES
        push SPAN
        sbiw ZL, WORD_BYTES
        sub  ZL, SPAN
        sbc  ZH, ZERO
.endm

/* Finishes z, of which all but the top word is stored. Pops n - 4.

   The top word is in T0..T3, and T4 is the bit above it. The sum is below 2^(8n) + p, so
   subtracting p when that bit is set brings it below 2^(8n). The last borrow cancels the bit. */
.macro subtract_p_if_over
        pop  SPAN
        mov  STOP, ZL
        sub  ZL, SPAN
        sbc  ZH, ZERO
        neg  T4                         ; A mask for u. It also sets C, which is the 1 in p.
        and  U0, T4
        and  U1, T4
3:
.rept WORD_BYTES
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
        store_at_z T0, T1, T2, T3
.endm

#endif
