/* Product scanning on 32-bit words, for the rolled kernels.

   A column is all the word products a[i] * b[j] with the same i + j. Its sum is the accumulator
   T, in nine registers. (The status bit of that name is always called "the T flag".) X moves up
   one operand while Y moves down the other. Z and r22-r25 are free for the kernel. */
#ifndef WORDS_INC
#define WORDS_INC

#define WORD_BYTES 4

#define T0   r2
#define T1   r3
#define T2   r4
#define T3   r5
#define T4   r6
#define T5   r7
#define T6   r8
#define T7   r9
#define T8   r10
#define ZERO r11  /* Beside T8, so that one movw copies two zeros. */

#define B1  r12  /* B0 to B3: the word read through Y. */
#define B2  r13
#define B3  r14
#define A01 r15  /* Byte 0, then byte 1, of the word read through X. */
#define B0  r16
#define A2  r17  /* Its byte 2. */

#define PL  r18  /* Two pairs that `park` a product: keep it while r1:r0 takes the next. */
#define PH  r19
#define P2L r20
#define P2H r21

/* (top, w3, w2, w1, w0) := (w3, w2, w1, w0) + x * (B3, B2, B1, B0), which always fits.

   Products two columns apart do not overlap, so each carry chain adds two. x * B3 is parked in
   the pair (low, top), and x * B2 in (even0, even1). If `sum3` names `low`, byte 3 of the sum
   is left there, not in w3, so that it pairs up with the top. */
.macro row x, w0, w1, w2, w3, low, top, even0, even1, sum3
        mul  \x, B3
        movw \low, r0
        mul  \x, B1
        add  \w1, r0
        adc  \w2, r1
.ifc \sum3, \low
        adc  \low, \w3
.else
        adc  \w3, \low
.endif
        adc  \top, ZERO
        mul  \x, B2
        movw \even0, r0
        mul  \x, B0
        add  \w0, r0
        adc  \w1, r1
        adc  \w2, \even0
        adc  \sum3, \even1
        adc  \top, ZERO
.endm

/* T += (the word at X) * (the word below Y), moving X up and Y down. Changes C.

   There is a row for each byte of X's word. The rows add onto T0..T3, but keep bytes 4 to 7 of
   their sum in spare registers. So no carry passes through T4..T8 until the last chain. */
.macro add_word_product
        ld   B3, -Y
        ld   B2, -Y
        ld   B1, -Y
        ld   B0, -Y

        ld   A01, X+
        row  A01, T0, T1, T2, T3, PL, PH, P2L, P2H, T3  ; Byte 4 is in PH.
        ld   A01, X+
        row  A01, T1, T2, T3, PH, P2L, P2H, PL, PH, P2L ; Bytes 4 and 5 are in P2L and P2H.

        ld   A2, X+                                     ; Row 2 leaves A2 * B0 until last.
        mul  A2, B3
        movw PL, r0
        mul  A2, B1
        add  T3, r0
        adc  P2L, r1
        adc  P2H, PL
        adc  PH, ZERO
        mul  A2, B2
        add  P2L, r0
        adc  P2H, r1
        adc  PH, ZERO                                   ; Byte 6. A whole row fits, so this does.

        ld   PL, X+                                     ; Row 3 parks in Bs that it has used, so
        row  PL, T3, P2L, P2H, PH, B3, A01, B1, B2, B3  ; bytes 6 and 7 are in B3 and A01.

        mul  A2, B0                                     ; Added on the same carry chain.
        add  T2, r0
        adc  T3, r1
        adc  T4, P2L
        adc  T5, P2H
        adc  T6, B3
        adc  T7, A01
        adc  T8, ZERO                                   ; 64 word products stay below 2^71.
.endm

/* Adds word products to T until the low byte of a pointer equals `stop`. */
.macro add_column pointer, stop, product=add_word_product
1:      \product
        cpse \pointer, \stop
        rjmp 1b                                         ; Too far for `brne`.
.endm

/* Sets the pointers for the next column: X -= span, Y += span + 4. Changes C. */
.macro next_column span
        sub  XL, \span
        sbc  XH, ZERO
        add  YL, \span
        adc  YH, ZERO
        adiw YL, WORD_BYTES
.endm

/* Stores a word at Z, moving Z up. Keeps C. */
.macro store_at_z b0, b1, b2, b3
.irp byte, \b0, \b1, \b2, \b3
        st   Z+, \byte
.endr
.endm

/* T := 0. Also sets ZERO. */
.macro clear_sum
        clr  T8
        clr  ZERO
.irp pair, T0, T2, T4, T6
        movw \pair, T8
.endr
.endm

/* T := T div 2^32. Keeps C. */
.macro shift_sum
        movw T0, T4
        movw T2, T6
        movw T4, T8
        clr  T8
        movw T6, T8
.endm

#endif
