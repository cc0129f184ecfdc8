/* Signed sums of products of 32-bit digits, and of digits that are one bit too wide.

   The sum T is that of words.inc, but in two's complement: every carry out of T8 is dropped, so
   the kernel must know that the true sum lies within 2^71 of zero. A `pointer` is Y or Z with an
   offset, or X, which has none and moves on. */
#ifndef WIDE_DIGITS_INC
#define WIDE_DIGITS_INC

#include "words.inc"

#define F0    r22   /* FACTOR_F is multiplied by FACTOR_B, which is B0..B3 of words.inc. */
#define F1    r23
#define F2    r24
#define F3    r25
#define CARRY r15   /* The 33rd bit of FACTOR_F, as a mask. The rows reuse it as A01. */

#define FACTOR_F  F0, F1, F2, F3
#define FACTOR_B  B0, B1, B2, B3
#define LOW_T     T0, T1, T2, T3
#define HIGH_T    T4, T5, T6, T7
#define ALL_T     T0, T1, T2, T3, T4, T5, T6, T7, T8

/* Loads the registers from consecutive bytes. Keeps C. */
.macro get pointer, offset, register, others:vararg
.ifc \pointer, X
        ld   \register, X+
.else
        ldd  \register, \pointer + \offset
.endif
.ifnb \others
        get  \pointer, \offset+1, \others
.endif
.endm

/* Stores the registers in consecutive bytes. Keeps C. */
.macro put pointer, offset, register, others:vararg
.ifc \pointer, X
        st   X+, \register
.else
        std  \pointer + \offset, \register
.endif
.ifnb \others
        put  \pointer, \offset+1, \others
.endif
.endm

/* One carry chain that adds or subtracts a number of n_bytes in memory, padded with zeros. */
.macro chain first, rest, pointer, offset, n_bytes, register, others:vararg
.if \n_bytes > 0
        get  \pointer, \offset, r0
        \first \register, r0
.else
        \first \register, ZERO
.endif
.ifnb \others
        chain \rest, \rest, \pointer, \offset+1, \n_bytes-1, \others
.endif
.endm

.macro add_to_sum pointer, offset, n_bytes
        chain add, adc, \pointer, \offset, \n_bytes, ALL_T
.endm

.macro take_from_sum pointer, offset, n_bytes
        chain sub, sbc, \pointer, \offset, \n_bytes, ALL_T
.endm

/* Complements the registers, which turns t into -t - 1. Sets C. */
.macro complement registers:vararg
.irp byte, \registers
        com  \byte
.endr
.endm

/* T := T div 2^32, rounding down. Changes C. */
.macro shift_signed_sum
        movw T0, T4
        movw T2, T6
        mov  T4, T8
        lsl  T8
.irp byte, T5, T6, T7, T8
        sbc  \byte, \byte
.endr
.endm

/* T += the four registers * 2^32. Changes C. */
.macro add_high b0, b1, b2, b3
        add  T4, \b0
        adc  T5, \b1
        adc  T6, \b2
        adc  T7, \b3
        adc  T8, ZERO
.endm

/* T += FACTOR_F * FACTOR_B. Changes both, and C. The rows add their lower half to T at once, but
   sum their upper half in other registers, which are added at the end. */
.macro add_f_times_b
        row  F0, T0, T1, T2, T3, PL, PH, P2L, P2H, T3   ; Byte 4 is in PH.
        row  F1, T1, T2, T3, PH, P2L, P2H, PL, PH, P2L  ; Bytes 4 and 5 are in P2L and P2H.
        row  F2, T2, T3, P2L, P2H, PL, PH, F0, F1, P2H  ; Byte 6 is in PH.
        row  F3, T3, P2L, P2H, PH, B3, A01, F0, F1, B3  ; Bytes 6 and 7 are in B3 and A01.
        add_high P2L, P2H, B3, A01
.endm

/* Prepares the product of two 33-bit sums, each of a digit at Y and the digit at Z with the same
   offset. Their low 32 bits, f and g, go to FACTOR_F and FACTOR_B. With their carry bits s and t,
   the product is f g + (t f + s g) * 2^32 + s t * 2^64. This adds all but f g to T. Changes C. */
.macro add_digits f_offset, b_offset
        get  Y, \f_offset, FACTOR_F
        chain add, adc, Z, \f_offset, 4, FACTOR_F
        sbc  CARRY, CARRY
        get  Y, \b_offset, FACTOR_B
        chain add, adc, Z, \b_offset, 4, FACTOR_B
        brcc .Lno_t\@
        add_high FACTOR_F
        sub  T8, CARRY
.Lno_t\@:
        tst  CARRY
        breq .Lno_s\@
        add_high FACTOR_B
.Lno_s\@:
.endm

#endif
