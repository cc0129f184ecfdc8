/* Reverse product scanning: the word product, and the loops that multiply and square with it.

   The construction is inferred from the abstract of Liu, Seo, Großschädl and Kim (2015), and
   may not be theirs. */
#ifndef RPS_INC
#define RPS_INC

#include "words.inc"
#include "word_squares.inc"

#define A_LOW    A01    /* Two bytes of the word behind X. */
#define A_HIGH   A2
#define CATCH4   QL     /* The carries that are owed to T4 and T6. */
#define CATCH6   QH

#define WORDS    r22
#define WIDEST   r23    /* The value of REACH at the middle column. */
#define REACH    r24    /* The bytes that each pointer walks in a column, modulo 256. */
#define FINISH   r25    /* The low byte of the address at which a column ends. */

/* (w3, w2, w1, w0) += (A_HIGH, A_LOW) * (high, low), and `catcher` += the carry.

   The byte products run in reverse, from the highest to the lowest. So the highest is moved into
   a pair, not added, and the carries of the cross products stop there. */
.macro add_group low, high, w0, w1, w2, w3, catcher
        mul  A_HIGH, \high
        movw PL, r0
        mul  A_HIGH, \low
        add  \w1, r0
        adc  PL, r1
        adc  PH, ZERO
        mul  A_LOW, \high
        add  \w1, r0
        adc  PL, r1
        adc  PH, ZERO                   ; 255^2 * 256 + 2 * 255^2 + 255 = 2^24 - 255: it fits.
        mul  A_LOW, \low
        add  \w0, r0
        adc  \w1, r1
        adc  \w2, PL
        adc  \w3, PH
        adc  \catcher, ZERO
.endm

/* T += (the word at X) * (the word below Y), moving X up and Y down. Changes C.
   It takes 16 multiplications and 49 additions. */
.macro add_reverse_product
.irp byte, B3, B2, B1, B0
        ld   \byte, -Y
.endr
        clr  CATCH4
        clr  CATCH6
        ld   A_LOW, X+
        ld   A_HIGH, X+
        add_group B0, B1, T0, T1, T2, T3, CATCH4
        add_group B2, B3, T2, T3, T4, T5, CATCH6
        ld   A_LOW, X+
        ld   A_HIGH, X+
        add_group B0, B1, T2, T3, T4, T5, CATCH6
        add_group B2, B3, T4, T5, T6, T7, T8
        add  T4, CATCH4
        adc  T5, ZERO
        adc  T6, CATCH6
        adc  T7, ZERO
        adc  T8, ZERO                   ; 64 word products stay below 2^71.
.endm

/* Stores the word that a column has finished, and keeps the rest of T as the carry. */
.macro finish_column
phase store
        store_at_z T0, T1, T2, T3
        shift_sum
.endm

/* (the number at Z) := (that at X) * (that at Y), for 2 <= WORDS <= 64. Uses every register. */
.macro rps_multiply
phase set_up
        mov  WIDEST, WORDS
        lsl  WIDEST
        lsl  WIDEST
        mov  FINISH, YL
        clr  REACH
        clear_sum

.Lgrowing\@:                            ; These columns end when Y is at the bottom of b,
phase multiply
        next_column REACH
        subi REACH, -4
        add_column YL, FINISH, add_reverse_product
        finish_column
        cpse REACH, WIDEST
        rjmp .Lgrowing\@

phase set_up
        mov  FINISH, XL
        subi REACH, 4

.Lshrinking\@:                          ; and these when X is at the top of a.
phase multiply
        next_column REACH
        add_column XL, FINISH, add_reverse_product
        finish_column
        subi REACH, 4
        breq .Ltop\@
        rjmp .Lshrinking\@

.Ltop\@:
        store_at_z T0, T1, T2, T3       ; The product has 2 * WORDS words, so T4 is 0.
.endm

/* One column of a square, from the ends that `next_column` finds. */
.macro rps_square_column
phase multiply
        next_column REACH
phase double
        halve_sum T4, T3, T2, T1, T0
        add_square_column FINISH, add_reverse_product
        finish_column
.endm

/* (the number at Z) := (that at X)^2, for 2 <= WORDS <= 64. Uses every register. */
.macro rps_square
phase set_up
        movw YL, XL
        mov  WIDEST, WORDS
        lsl  WIDEST
        mov  FINISH, XL
        clr  REACH
        clear_sum

.Lgrowing\@:                            ; X goes back to the bottom of a,
        rps_square_column
        subi REACH, -2
        cpse REACH, WIDEST
        rjmp .Lgrowing\@

phase set_up
        subi REACH, 4

.Lshrinking\@:                          ; and then Y to its top. REACH runs two bytes short here.
        rps_square_column
        subi REACH, 2
        brcs .Ltop\@
        rjmp .Lshrinking\@

.Ltop\@:
        store_at_z T0, T1, T2, T3       ; The square has 2 * WORDS words, so T4 is 0.
.endm

#endif
