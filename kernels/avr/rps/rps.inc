/* Reverse product scanning: the word product, and the loops that multiply and square with it.

   The construction is inferred from the abstract of Liu, Seo, Großschädl and Kim (2015), and
   may not be theirs. */
#ifndef RPS_INC
#define RPS_INC

#include "words.inc"
#include "word_squares.inc"

#define A_LOW  A01  /* Two bytes of the word read through X. */
#define A_HIGH A2
#define CATCH4 P2L  /* Carry catchers: carries still to be added to T4 and T6. */
#define CATCH6 P2H

#define WORDS r22

#define A_TOP    r22  /* In a product: the low bytes of the addresses at which columns end. */
#define B_TOP    r23
#define A_BOTTOM r24
#define B_BOTTOM r25

#define WIDEST r23  /* In a square: the value of REACH at the middle column. */
#define REACH  r24  /* How many bytes each pointer moves in a column, modulo 256. */
#define FINISH r25  /* The low byte of the address at which a column ends. */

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
        adc  PH, ZERO                   ; 255^2 * 256 + 2 * 255^2 + 255 = 2^24 - 511: it fits.
        mul  A_LOW, \low
        add  \w0, r0
        adc  \w1, r1
        adc  \w2, PL
        adc  \w3, PH
        adc  \catcher, ZERO
.endm

/* The four groups of a word product: B times the word at X, which moves `way`, up or down.
   They take 16 multiplications and 44 additions, and leave carries in the catchers. */
.macro add_groups way
.ifc \way, up
        ld   A_LOW, X+
        ld   A_HIGH, X+
        add_lower_groups
        ld   A_LOW, X+
        ld   A_HIGH, X+
        add_upper_groups
.else
        ld   A_HIGH, -X
        ld   A_LOW, -X
        add_upper_groups
        ld   A_HIGH, -X
        ld   A_LOW, -X
        add_lower_groups
.endif
.endm

.macro add_lower_groups
        add_group B0, B1, T0, T1, T2, T3, CATCH4
        add_group B2, B3, T2, T3, T4, T5, CATCH6
.endm

.macro add_upper_groups
        add_group B0, B1, T2, T3, T4, T5, CATCH6
        add_group B2, B3, T4, T5, T6, T7, T8
.endm

/* B := the next word at Y, which moves in the opposite direction to X. */
.macro load_b way
.ifc \way, up
.irp byte, B3, B2, B1, B0
        ld   \byte, -Y
.endr
.else
.irp byte, B0, B1, B2, B3
        ld   \byte, Y+
.endr
.endif
.endm

/* Adds the catchers to T. A word product adds at most 2 to each, so 64 of them fit. */
.macro add_catchers
        add  T4, CATCH4
        adc  T5, ZERO
        adc  T6, CATCH6
        adc  T7, ZERO
        adc  T8, ZERO                   ; 64 word products stay below 2^71.
.endm

/* T += (the word at X) * (the word below Y), moving X up and Y down. Changes C. */
.macro add_reverse_product
        load_b up
        clr  CATCH4
        clr  CATCH6
        add_groups up
        add_catchers
.endm

/* Stores the word that a column has finished, and keeps the rest of T as the carry. */
.macro finish_column
phase store
        store_at_z T0, T1, T2, T3
        shift_sum
.endm

/* A whole column, in which X moves `way`, until a pointer's low byte equals `stop`. It has two
   entries: `name`, and `name`_b_loaded for when B already holds its first word of b. */
.macro rps_column name, way, pointer, stop
\name:
phase multiply
        load_b \way
\name\()_b_loaded:
        add_groups \way
        cpse \pointer, \stop
        rjmp \name
        add_catchers
        finish_column
        movw CATCH4, T8                 ; Two zeros, after the shift.
phase turn
.endm

/* (the number at Z) := (that at X) * (that at Y), for 2 <= WORDS <= 64. Uses every register.

   Columns run up and down in turn, so each starts beside the place where the last one ended. The
   pointers barely move, and at every other turn the word of b stays where it is. */
.macro rps_multiply
phase set_up
        lsl  WORDS
        lsl  WORDS
        mov  B_TOP, WORDS
        add  B_TOP, YL
        add  A_TOP, XL
        mov  A_BOTTOM, XL
        mov  B_BOTTOM, YL
        adiw YL, WORD_BYTES
        clear_sum
        movw CATCH4, T8

; While columns get longer, each ends at the lowest word of b or of a. The longest also ends at the
; highest word of the other.
        rps_column .Lgrow_up\@, up, YL, B_BOTTOM
        adiw YL, WORD_BYTES
        cp   XL, A_TOP
        breq 1f
        adiw XL, WORD_BYTES
        rjmp .Lgrow_down\@_b_loaded
1:      rjmp .Lshrink_down\@

        rps_column .Lgrow_down\@, down, XL, A_BOTTOM
        cp   YL, B_TOP
        breq 1f
        adiw YL, WORD_BYTES
        rjmp .Lgrow_up\@
1:      rjmp .Lturn_up\@

; While they get shorter, each ends at the highest word of b or of a. The last ends at both.
        rps_column .Lshrink_down\@, down, YL, B_TOP
.Lturn_up\@:
        adiw XL, WORD_BYTES
        sbiw YL, WORD_BYTES
        cpse XL, A_TOP
        rjmp .Lshrink_up\@_b_loaded
        rjmp .Ltop\@

        rps_column .Lshrink_up\@, up, XL, A_TOP
        adiw YL, WORD_BYTES
        cpse YL, B_TOP
        rjmp .Lshrink_down\@

.Ltop\@:
phase store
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
        subi REACH, -WORD_BYTES / 2
        cpse REACH, WIDEST
        rjmp .Lgrowing\@

phase set_up
        subi REACH, WORD_BYTES

.Lshrinking\@:                          ; and then Y to its top. REACH is kept half a word low.
        rps_square_column
        subi REACH, WORD_BYTES / 2
        brcs .Ltop\@
        rjmp .Lshrinking\@

.Ltop\@:
        store_at_z T0, T1, T2, T3       ; The square has 2 * WORDS words, so T4 is 0.
.endm

#endif
