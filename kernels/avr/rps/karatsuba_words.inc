/* Subtractive Karatsuba as a recursive subroutine, over any number of words.

   Split a = a_A + a_B * V, where V = 256^LOW_BYTES, and LOW_BYTES is n / 2 rounded up to a whole
   word. Throughout, A marks a lower half and B an upper one. With

       L = a_A * b_A,   H = a_B * b_B,   M = (a_A - a_B) * (b_A - b_B),

   a * b = L + (L + H - M) * V + H * V^2. z holds the differences while |M| is computed on the
   stack; then L and H replace them. Signs become masks, so that nothing branches on them. */
#ifndef KARATSUBA_WORDS_INC
#define KARATSUBA_WORDS_INC

#include "rps.inc"

/* Each recursive call uses every register, so none of these survives one. */
#define SUM0       r2   /* The word that is being summed. */
#define SUM1       r3
#define SUM2       r4
#define SUM3       r5
#define CARRY_G    r6   /* Four carry chains take turns. Each keeps its carry in bit 0. */
#define CARRY_ADD  r7
#define BORROW_M   r8
#define CARRY_LATE r9   /* G_A's carry, as it passes up through the third quarter. */
#define A_START    r12  /* Pairs that hold the addresses of a, b, z and |M|. */
#define B_START    r14
#define Z_START    r16
#define M_START    r18
#define MASK       r20
#define SIGN       r21  /* 0xFF if M is negative, else 0. */
#define LOW_BYTES  r23  /* The bytes of a_A, at most 128. */
#define HIGH_BYTES r24  /* The bytes of a_B: a word fewer if WORDS is odd. */
#define LIMIT      r25  /* The low byte of the address at which a pass ends. */

.macro find_halves
        clr  ZERO
        mov  HIGH_BYTES, WORDS
        andi HIGH_BYTES, 0xFE
        lsl  HIGH_BYTES
        mov  LOW_BYTES, HIGH_BYTES
        sbrc WORDS, 0
        subi LOW_BYTES, -WORD_BYTES
.endm

/* Moves a pointer up by LOW_BYTES. Changes C. */
.macro skip_half low, high
        add  \low, LOW_BYTES
        adc  \high, ZERO
.endm

/* Moves it down. Changes C. */
.macro back_half low, high
        sub  \low, LOW_BYTES
        sbc  \high, ZERO
.endm

/* (LOW_BYTES at Z) := |x_A - x_B| for the x at X, and MASK := its sign. Moves Z past them. */
.macro absolute_difference
        movw YL, XL
        skip_half YL, YH
        mov  LIMIT, ZL
        add  LIMIT, HIGH_BYTES
        clc
1:
.rept WORD_BYTES
        ld   r0, X+
        ld   r1, Y+
        sbc  r0, r1
        st   Z+, r0
.endr
        cpse ZL, LIMIT                  ; Keeps the borrow.
        rjmp 1b
        sbrs WORDS, 0
        rjmp 2f
.rept WORD_BYTES                        ; x_A is a word longer than x_B.
        ld   r0, X+
        sbc  r0, ZERO
        st   Z+, r0
.endr
2:      sbc  MASK, MASK

        mov  LIMIT, ZL                  ; To negate d, complement d - 1.
        back_half ZL, ZH
        cp   ZERO, MASK
3:
.rept WORD_BYTES
        ld   r0, Z
        sbc  r0, ZERO                   ; A negative d is not 0: no borrow out of the top.
        eor  r0, MASK
        st   Z+, r0
.endr
        cpse ZL, LIMIT
        rjmp 3b
.endm

/* SUM := the word at Z. */
.macro take_word
        ld   SUM0, Z
        ldd  SUM1, Z + 1
        ldd  SUM2, Z + 2
        ldd  SUM3, Z + 3
.endm

/* One word of a chain: `op` is adc or sbc, with the word at `source`, or else with zero. */
.macro chain_word op, carry, source, mask
        lsr  \carry
.irp byte, SUM0, SUM1, SUM2, SUM3
.ifb \source
        \op  \byte, ZERO
.else
        ld   r0, \source
.ifnb \mask
        eor  r0, \mask
.endif
        \op  \byte, r0
.endif
.endr
        rol  \carry
.endm

/* Split L, H and M at V too. G = H + L_B, so G_A is H_A + L_B without its carry. Then z goes

       from    | L_A | L_B             | H_A             | H_B |
       to      | L_A | G_A + L_A - M_A | G_A + H_B - M_B | H_B |    and the carries between them.

   This finds the second quarter, and leaves G_A in the third. X is at |M|, Y at L_A and Z at L_B;
   each moves up a quarter. If M is negative, `mask` is 0xFF and BORROW_M starts at 1: subtracting
   the complement of |M| and 1 more adds |M|. */
.macro second_quarter mask
        mov  LIMIT, ZL
        add  LIMIT, LOW_BYTES
1:      take_word
        skip_half ZL, ZH
        chain_word adc, CARRY_G, Z+
.irp byte, SUM3, SUM2, SUM1, SUM0
        st   -Z, \byte
.endr
        back_half ZL, ZH
        chain_word adc, CARRY_ADD, Y+
        chain_word sbc, BORROW_M, X+, \mask
        store_at_z SUM0, SUM1, SUM2, SUM3
        cpse ZL, LIMIT
        rjmp 1b
.endm

/* Words of the third quarter, until LIMIT. `h_b` is where to read H_B, or blank above its top. */
.macro third_quarter h_b, mask
1:      take_word
        chain_word adc, CARRY_LATE
        chain_word adc, CARRY_ADD, \h_b
        chain_word sbc, BORROW_M, X+, \mask
        store_at_z SUM0, SUM1, SUM2, SUM3
        cpse ZL, LIMIT
        rjmp 1b
.endm

/* z := L + (L + H - M) * V + H * V^2, for L and H at Y, and |M| at X. Moves X past |M|. */
.macro combine mask
        clr  CARRY_G
        clr  CARRY_ADD
        clr  BORROW_M
.ifnb \mask
        sub  BORROW_M, \mask
.endif
        movw ZL, YL
        skip_half ZL, ZH
        second_quarter \mask

        mov  CARRY_LATE, CARRY_G        ; G_A is added into two quarters, and so is its carry.
        movw YL, ZL
        skip_half YL, YH
        lsl  HIGH_BYTES                 ; Now H_B's bytes: two words fewer if WORDS is odd.
        sub  HIGH_BYTES, LOW_BYTES
        add  LIMIT, HIGH_BYTES
        third_quarter Y+, \mask
        sbrs WORDS, 0
        rjmp 2f
        subi LIMIT, -2 * WORD_BYTES
        third_quarter , \mask

2:      add  CARRY_G, CARRY_LATE        ; The net carry into the last quarter: -1 or more.
        add  CARRY_G, CARRY_ADD
.ifnb \mask
        sub  CARRY_G, \mask             ; The complement subtracted V^2 - |M|: add V^2 back.
.endif
        sub  CARRY_G, BORROW_M
        sbc  MASK, MASK                 ; Its sign, to extend it with.
        add  LIMIT, HIGH_BYTES
        clc
3:
.irp byte, CARRY_G, MASK, MASK, MASK
        ld   r0, Z
        adc  r0, \byte                  ; The product fits z, so the last carry can be dropped.
        st   Z+, r0
.endr
        mov  CARRY_G, MASK
        cpse ZL, LIMIT
        rjmp 3b
.endm

/* Pushes or pops the arguments of a product that is still to come. A square has no Y. */
.macro arguments move, operands
.if \operands == 2
        \move WORDS, ZL, ZH, XL, XH, YL, YH
.else
        \move WORDS, ZL, ZH, XL, XH
.endif
.endm

/* Makes room for |M|, and pushes what `combine` needs, then the arguments of H and of L.
   Leaves those of |M| in the registers. */
.macro plan_products operands
        in   XL, SPL
        in   XH, SPH
        back_half XL, XH
        back_half XL, XH
        set_stack_pointer XL, XH
        adiw XL, 1
        movw M_START, XL
        movw ZL, Z_START
        push_all WORDS, ZL, ZH

        mov  LIMIT, WORDS
        lsr  WORDS
        skip_half ZL, ZH
        skip_half ZL, ZH
        movw XL, A_START
        skip_half XL, XH
.if \operands == 2
        push SIGN
        movw YL, B_START
        skip_half YL, YH
.endif
        arguments push_all, \operands

        sub  LIMIT, WORDS
        mov  WORDS, LIMIT
        movw ZL, Z_START
        movw XL, A_START
.if \operands == 2
        movw YL, B_START
.endif
        arguments push_all, \operands

        movw XL, ZL
.if \operands == 2
        movw YL, ZL
        skip_half YL, YH
.endif
        movw ZL, M_START
.endm

/* The subroutine `name`: (the number at Z) := (that at X) * (that at Y), or X's square if there
   is one operand. Below `fewest` words, it is the macro `direct`. Uses every register. */
.macro karatsuba name, operands, direct, fewest
.if \fewest < 5
        .error "H_B would be empty at three words: split five or more."
.endif
\name:
phase split
        cpi  WORDS, \fewest
        brsh .Lsplit\@
        rjmp .Ldirect\@
.Lsplit\@:
        find_halves
        movw Z_START, ZL
        movw A_START, XL
.if \operands == 2
        movw B_START, YL
.endif

phase differences
        absolute_difference
.if \operands == 2
        mov  SIGN, MASK
        movw XL, B_START
        absolute_difference
        eor  SIGN, MASK
.endif

phase split
        plan_products \operands
        rcall \name                     ; |M|
.rept 2
        arguments pop_all, \operands
        rcall \name                     ; L, then H
.endr

phase combine
.if \operands == 2
        pop  SIGN
.endif
        pop_all WORDS, YL, YH
        find_halves
        in   XL, SPL
        in   XH, SPH
        adiw XL, 1
.if \operands == 2
        combine SIGN
.else
        combine
.endif
        sbiw XL, 1
        set_stack_pointer XL, XH
        ret

.Ldirect\@:
        \direct
        ret
.endm

#endif
