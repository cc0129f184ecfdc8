/* Subtractive Karatsuba as a recursive subroutine, over any number of words.

   Cut a = a0 + a1 * V, where V = 2^(8m), and m is half of the bytes, rounded up to a word. With

       L = a0 * b0,   H = a1 * b1,   M = (a0 - a1) * (b0 - b1),

   a * b = L + (L + H - M) * V + H * V^2. The differences wait in z while |M| is computed on the
   stack; then L and H take their place. Signs become masks, so that nothing branches on them. */
#ifndef KARATSUBA_WORDS_INC
#define KARATSUBA_WORDS_INC

#include "rps.inc"

/* A product of the halves uses every register, so these last only until the next one. */
#define W0         r2   /* The word in hand. */
#define W1         r3
#define W2         r4
#define W3         r5
#define CARRY_U    r6   /* Chains that run side by side each keep their carry in a bit 0. */
#define CARRY_ADD  r7
#define BORROW_M   r8
#define CARRY_LATE r9
#define A_START    r12  /* Four pairs. */
#define B_START    r14
#define Z_START    r16
#define M_START    r18
#define MASK       r20
#define SIGN       r21  /* 0xFF if M is negative, else 0. */
#define LOW_BYTES  r23  /* m, at most 128. */
#define HIGH_BYTES r24  /* The bytes of a1: m, or m - 4 if WORDS is odd. */
#define LIMIT      r25  /* The low byte of the address at which a pass ends. */

.macro find_halves
        clr  ZERO
        mov  HIGH_BYTES, WORDS
        andi HIGH_BYTES, 0xFE
        lsl  HIGH_BYTES
        mov  LOW_BYTES, HIGH_BYTES
        sbrc WORDS, 0
        subi LOW_BYTES, -4
.endm

/* Moves a pointer up by m bytes. Changes C. */
.macro skip_half low, high
        add  \low, LOW_BYTES
        adc  \high, ZERO
.endm

/* Moves it down. Changes C. */
.macro back_half low, high
        sub  \low, LOW_BYTES
        sbc  \high, ZERO
.endm

/* (the m bytes at Z) := |x0 - x1| for the x at X, and MASK := its sign. Moves Z past them. */
.macro absolute_difference
        movw YL, XL
        skip_half YL, YH
        mov  LIMIT, ZL
        add  LIMIT, HIGH_BYTES
        clc
1:
.rept 4
        ld   r0, X+
        ld   r1, Y+
        sbc  r0, r1
        st   Z+, r0
.endr
        cpse ZL, LIMIT                  ; Keeps the borrow.
        rjmp 1b
        sbrs WORDS, 0
        rjmp 2f
.rept 4                                 ; x0 is a word longer than x1.
        ld   r0, X+
        sbc  r0, ZERO
        st   Z+, r0
.endr
2:      sbc  MASK, MASK

        mov  LIMIT, ZL                  ; To negate d, complement d - 1.
        back_half ZL, ZH
        cp   ZERO, MASK
3:
.rept 4
        ld   r0, Z
        sbc  r0, ZERO                   ; A negative d is not 0: no borrow out of the top.
        eor  r0, MASK
        st   Z+, r0
.endr
        cpse ZL, LIMIT
        rjmp 3b
.endm

/* W := the word at Z. */
.macro take_word
        ld   W0, Z
        ldd  W1, Z + 1
        ldd  W2, Z + 2
        ldd  W3, Z + 3
.endm

/* One word of a chain: `op` is adc or sbc, with the word at `source`, or else with zero. */
.macro chain_word op, carry, source, mask
        lsr  \carry
.irp byte, W0, W1, W2, W3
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

/* Cut L, H and M at V too, and let U = L1 + H0. The quarters of the product are then

       L0,   U + L0 - M0,   U + H1 - M1,   H1,

   with their carries. This finds the second, and leaves U in the third. X is at |M|, Y at L0 and
   Z at L1; each moves up by m. A negative M is complemented under `mask`, with a first borrow. */
.macro second_quarter mask
        mov  LIMIT, ZL
        add  LIMIT, LOW_BYTES
1:      take_word
        skip_half ZL, ZH
        chain_word adc, CARRY_U, Z+
.irp byte, W3, W2, W1, W0
        st   -Z, \byte
.endr
        back_half ZL, ZH
        chain_word adc, CARRY_ADD, Y+
        chain_word sbc, BORROW_M, X+, \mask
        store_at_z W0, W1, W2, W3
        cpse ZL, LIMIT
        rjmp 1b
.endm

/* Words of the third quarter, until LIMIT. `h1` is blank where H1 has run out. */
.macro third_quarter h1, mask
1:      take_word
        chain_word adc, CARRY_LATE
        chain_word adc, CARRY_ADD, \h1
        chain_word sbc, BORROW_M, X+, \mask
        store_at_z W0, W1, W2, W3
        cpse ZL, LIMIT
        rjmp 1b
.endm

/* z := L + (L + H - M) * V + H * V^2, for L and H at Y, and |M| at X. Moves X past |M|. */
.macro combine mask
        clr  CARRY_U
        clr  CARRY_ADD
        clr  BORROW_M
.ifnb \mask
        sub  BORROW_M, \mask
.endif
        movw ZL, YL
        skip_half ZL, ZH
        second_quarter \mask

        mov  CARRY_LATE, CARRY_U        ; U is used twice, and so is its carry.
        movw YL, ZL
        skip_half YL, YH
        lsl  HIGH_BYTES                 ; Now the bytes of H1: m, or m - 8.
        sub  HIGH_BYTES, LOW_BYTES
        add  LIMIT, HIGH_BYTES
        third_quarter Y+, \mask
        sbrs WORDS, 0
        rjmp 2f
        subi LIMIT, -8
        third_quarter , \mask

2:      add  CARRY_U, CARRY_LATE        ; The last quarter is owed a small number, -1 or more.
        add  CARRY_U, CARRY_ADD
.ifnb \mask
        sub  CARRY_U, \mask             ; The complement took V^2 too much.
.endif
        sub  CARRY_U, BORROW_M
        sbc  MASK, MASK                 ; Its sign, to extend it with.
        add  LIMIT, HIGH_BYTES
        clc
3:
.irp byte, CARRY_U, MASK, MASK, MASK
        ld   r0, Z
        adc  r0, \byte                  ; The product fits z, so the top's carry is only the sign's.
        st   Z+, r0
.endr
        mov  CARRY_U, MASK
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
        .error "H1 would be empty at three words: split five or more."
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
