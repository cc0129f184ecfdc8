/* Addition and subtraction modulo p = u * 2^k + 1, k = 8n - 16, which mirror each other.

   The sum is held in three parts, lowest first:

       | LOW: 2 registers | middle words, stored in z | TOP: 2 registers |

   A correction subtracts p from a sum, or adds it to a difference. It applies u to TOP at once,
   and only counts the 1 in p, in ONES. So both masks come from TOP alone, and one pass over the
   middle words applies the 1s of both corrections. */
#ifndef ROLLED_ADD_SUB_INC
#define ROLLED_ADD_SUB_INC

#include "rolled_carry.inc"

#define LOW_BYTES 2

#define ZERO   r1
#define U0     r16
#define MIDDLE r18  /* The number of middle words. */
#define COUNT  r19
#define LOW0   r20
#define LOW1   r21
#define TOP0   r22
#define TOP1   r23
#define RESULT r24

#define STEP0 r26  /* Once a and b are read: u or 0, */
#define STEP1 r27
#define MASK  r28  /* 0xff while the sum is out of range, */
#define ONES  r29  /* and how many corrections were made. */

/* byte := (the byte at X) op (the byte at Y), moving both up. Leaves the carry in C. */
.macro combine op, byte
        ld   \byte, X+
        ld   r0, Y+
        \op  \byte, r0
.endm

/* Applies u to TOP if MASK is set, and counts that in ONES. Leaves the carry in C. */
.macro correct undo, undo_with_carry
        and  STEP0, MASK
        and  STEP1, MASK
        sub  ONES, MASK
        \undo TOP0, STEP0
        \undo_with_carry TOP1, STEP1
.endm

/* The body of opf_add, given (add, adc, sub, sbc), or of opf_sub, given (sub, sbc, add, adc).
   Changes Y. Each byte of z is written after the same byte of a and of b is read. */
.macro opf_sum do, do_with_carry, undo, undo_with_carry
phase set_up
        movw XL, r22                    ; a
        movw YL, r20                    ; b
        movw ZL, RESULT
        adiw ZL, LOW_BYTES
        dec  MIDDLE
        mov  COUNT, MIDDLE

phase \do
        combine \do, LOW0
        combine \do_with_carry, LOW1
1:
.rept 4
        combine \do_with_carry, TOP0
        st   Z+, TOP0
.endr
        dec  COUNT                      ; Keeps C.
        brne 1b
        combine \do_with_carry, TOP0
        combine \do_with_carry, TOP1

; The sum is less than 2^(8n) out of range, and 2u >= 2^16, so two corrections bring it back.
phase correct
        sbc  MASK, MASK
        clr  ONES
        movw STEP0, U0
        correct \undo, \undo_with_carry
        adc  MASK, ZERO                 ; A carry out of TOP cancels the sum's, and clears the mask.
        correct \undo, \undo_with_carry ; If the mask is still set, this one must carry.

; The last correction moved the sum into [0, 2^(8n)) by a step of u * 2^k <= 2^(8n) - 2^k. So the
; sum can move 2^k further and stay in range. ONES is at most 2, so nothing carries out of TOP.
phase ripple
        movw ZL, RESULT
        \undo LOW0, ONES
        \undo_with_carry LOW1, ZERO
        st   Z+, LOW0
        st   Z+, LOW1
        ripple \undo_with_carry, MIDDLE, ZERO, ZERO
        \undo_with_carry TOP0, ZERO
        \undo_with_carry TOP1, ZERO
        st   Z+, TOP0
        st   Z+, TOP1
.endm

#endif
