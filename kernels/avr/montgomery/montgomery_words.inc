/* Columns and the quotient step, for Montgomery multiplication on 32-bit words.

   The word product leaves too few registers for four addresses, so they lie in a frame on the
   stack. Z points just below it:

       Z + 1    3    5    7    9                   13
           | &z | &a | &b | &m | -1 / m mod 2^32   | scratch ...

   With 32 words at most, a column of a * b + q * m has at most 64 word products, so its sum T
   stays below 2^71, even with the carry into it. */
#ifndef MONTGOMERY_WORDS_INC
#define MONTGOMERY_WORDS_INC

#include "words.inc"

#define FIRST    r22
#define END      r23
#define STOP     r24
#define N        r25

#define Z_AT     1     /* Offsets from Z, as drawn above. */
#define A_AT     3
#define B_AT     5
#define M_AT     7
#define M_PRIME  9
#define SCRATCH  13

#include "montgomery.inc"

/* Builds the frame, with as much scratch as the registers `sizes` add up to. Sets N, and clears T,
   FIRST and END. */
.macro open_frame sizes:vararg
        movw YL, r24                    ; z
        mov  N, r18                     ; words
        lsl  N
        lsl  N
        clear_sum
.ifnb \sizes
        grow_stack \sizes
.endif
        movw ZL, r14                    ; m_prime
.irp byte, 3, 2, 1, 0
        ldd  r0, Z + \byte
        push r0
.endr
        push_all r17, r16, r21, r20, r23, r22, YH, YL   ; &m, &b, &a, &z
        in   ZL, SPL
        in   ZH, SPH
        movw FIRST, T0                  ; Clears END too.
.endm

/* Frees the frame. Name the same `sizes`. */
.macro close_frame sizes:vararg
        ldi  STOP, SCRATCH - Z_AT
.ifnb \sizes
        shrink_stack STOP, \sizes
.else
        shrink_stack STOP
.endif
.endm

.macro fetch_address low, high, offset
        ldd  \low, Z + \offset
        ldd  \high, Z + \offset + 1
.endm

/* T += the products of a column of x * y. It must have one, unless `but_last` is set: then X stops
   at the last word of x, and Y just above the word of y that multiplies it. */
.macro sum_column x, y, but_last=0
        fetch_address XL, XH, \x
        fetch_address YL, YH, \y
        aim_at_column
.if \but_last
        subi STOP, WORD_BYTES
        rjmp 2f
.endif
1:      add_word_product
2:      cpse XL, STOP
        rjmp 1b
.endm

/* (P2H, P2L, PH, PL) += x * y * 256^column  (mod 2^32): higher bytes are dropped. */
.macro add_to_quotient column, x, y
        mul  \x, \y
.if \column == 1
        add  PH, r0
        adc  P2L, r1
        adc  P2H, ZERO
.elseif \column == 2
        add  P2L, r0
        adc  P2H, r1
.else
        add  P2H, r0
.endif
.endm

/* The word at X := -T / m mod 2^32. The low half of a word product needs only 10 of the 16 byte
   products. Keeps X. */
.macro find_quotient
        ldd  B0, Z + M_PRIME
        ldd  B1, Z + M_PRIME + 1
        ldd  B2, Z + M_PRIME + 2
        ldd  B3, Z + M_PRIME + 3
        mul  T0, B0
        movw PL, r0
        mul  T0, B2
        movw P2L, r0
        add_to_quotient 1, T0, B1
        add_to_quotient 1, T1, B0
        add_to_quotient 2, T1, B1
        add_to_quotient 2, T2, B0
        add_to_quotient 3, T0, B3
        add_to_quotient 3, T1, B2
        add_to_quotient 3, T2, B1
        add_to_quotient 3, T3, B0
.irp byte, PL, PH, P2L, P2H
        st   X+, \byte
.endr
        sbiw XL, WORD_BYTES
.endm

/* Adds column i = END / 4 - 1 of q * m to T, and shifts. The column's last product is q[i] * m[0],
   and q[i] is chosen here to make the word that is shifted out zero. q is kept in z. */
.macro reduce_low_column
phase reduce
        sum_column Z_AT, M_AT, but_last=1
phase quotient
        find_quotient
phase reduce
        add_word_product
        shift_sum
.endm

/* Stores the low word of T in z, just below byte FIRST: over a word of q that no column will read
   again. */
.macro store_result_word
        fetch_address XL, XH, Z_AT
        add  XL, FIRST
        adc  XH, ZERO
.irp byte, T3, T2, T1, T0
        st   -X, \byte
.endr
.endm

/* z := z - m, if the bit above z, `top`, is 1. Z no longer points at the frame. */
.macro finish top
        fetch_address XL, XH, Z_AT
        fetch_address YL, YH, M_AT
        movw ZL, XL
        subtract_masked_modulus \top
.endm

#endif
