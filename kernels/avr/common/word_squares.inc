/* The columns of a square, on 32-bit words.

   X and Y start at the two ends of a column and meet in its middle, so each product of two
   different words is computed once. Their sum is doubled once for the whole column. T starts with
   the carry from the column before, which must not be doubled, so that is halved first. */
#ifndef WORD_SQUARES_INC
#define WORD_SQUARES_INC

#include "words.inc"

/* T := T div 2, where `top` and `rest` are the bytes that may not be zero, downwards. The bit that
   is shifted out is kept in bit 71, which no addition reaches: half a column is below 2^70. */
.macro halve_sum top, rest:vararg
        lsr  \top
.irp byte, \rest, T8
        ror  \byte
.endr
.endm

/* T := 2 * T + the bit that `halve_sum` kept. */
.macro double_sum
        lsl  T0
.irp byte, T1, T2, T3, T4, T5, T6, T7, T8
        rol  \byte
.endr
        adc  T0, ZERO                   ; T0 is even: no carry out.
.endm

/* T += the six products of two different bytes of (B3, B2, B1, B0). Changes C. */
.macro add_byte_triangle
        mul  B0, B3
        movw PL, r0
        mul  B0, B2
        add  T2, r0
        adc  PL, r1
        adc  PH, ZERO                   ; B0 * (B3, B2) and a byte fit three bytes,
        mul  B1, B3
        movw P2L, r0
        mul  B1, B2
        add  PL, r0
        adc  P2L, r1
        adc  P2H, ZERO                  ; and so do B1 * (B3, B2) and a byte.
        mul  B2, B3
        add  P2L, PH
        adc  P2H, r0
        adc  r1, ZERO                   ; A product's high byte is at most 0xFE.
        mov  PH, r1                     ; Bytes 3 to 6 are in PL, P2L, P2H and PH.
        mul  B0, B1
        add  T1, r0
        adc  T2, r1
        adc  T3, PL
        adc  T4, P2L
        adc  T5, P2H
        adc  T6, PH
        adc  T7, ZERO
        adc  T8, ZERO                   ; Half of a column stays below 2^70.
.endm

/* T += the squares of B0 to B3, which do not overlap. Changes B1, B2 and C. */
.macro add_byte_squares
        mul  B0, B0
        movw PL, r0
        mul  B1, B1
        movw P2L, r0
        mul  B2, B2
        movw B1, r0
        mul  B3, B3
        add  T0, PL
        adc  T1, PH
        adc  T2, P2L
        adc  T3, P2H
        adc  T4, B1
        adc  T5, B2
        adc  T6, r0
        adc  T7, r1
        adc  T8, ZERO                   ; A whole column stays below 2^71.
.endm

/* T := 2 * T + (the column from X up to Y), after `halve_sum`. Leaves X = Y, in the middle.

   `stop` is the low byte of X once the products of different words are done. The caller starts it
   at the operand's address, and this macro moves it up a word after each even column. `product` is
   the macro that adds one word product. */
.macro add_square_column stop, product=add_word_product
phase multiply
        cpse XL, \stop
        rjmp 1f
        rjmp .Ldiagonal\@               ; The first and last columns have no pair.
        add_column XL, \stop, \product

phase double
        cpse XL, YL
        rjmp .Ldiagonal\@
        double_sum
        rjmp .Ldone\@

.Ldiagonal\@:                           ; An even column has one word left, to be squared.
phase diagonal
        ld   B0, X+
        ld   B1, X+
        ld   B3, -Y
        ld   B2, -Y
        add_byte_triangle
phase double
        double_sum
phase diagonal
        add_byte_squares
        subi \stop, -4
.Ldone\@:
.endm

#endif
