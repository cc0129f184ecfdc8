/* Addition and subtraction modulo p = u * 2^k + 1, k = 8n - 16, which mirror each other.

   The sum is held as H * 2^k + (middle words, in z) * 2^16 + L. Each masked correction applies
   u to H at once, and leaves p's lowest bit for later. So both masks come from H alone, and one
   pass over the middle words serves both corrections. */
#ifndef ROLLED_ADD_SUB_INC
#define ROLLED_ADD_SUB_INC

#include "rolled_carry.inc"

#define ZERO    r1
#define U0      r16
#define MIDDLE  r18   /* The number of middle words. */
#define COUNT   r19
#define L0      r20
#define L1      r21
#define H0      r22
#define H1      r23
#define RESULT  r24

#define V0      r26   /* Once a and b are read: u or 0, */
#define V1      r27
#define MASK    r28   /* 0xff while the sum is out of range, */
#define ONES    r29   /* and how many times p's lowest bit is owed. */

/* byte := (the byte at X) op (the byte at Y), moving both up. Leaves the carry in C. */
.macro combine op, byte
        ld   \byte, X+
        ld   r0, Y+
        \op  \byte, r0
.endm

/* Applies u to H if MASK is set, and counts that in ONES. Leaves the carry in C. */
.macro correct undo, undo_with_carry
        and  V0, MASK
        and  V1, MASK
        sub  ONES, MASK
        \undo H0, V0
        \undo_with_carry H1, V1
.endm

/* The body of opf_add, given (add, adc, sub, sbc), or of opf_sub, given (sub, sbc, add, adc).
   Changes Y. Each byte of z is written after the same byte of a and of b is read. */
.macro opf_sum do, do_with_carry, undo, undo_with_carry
phase set_up
        movw XL, r22
        movw YL, r20
        movw ZL, RESULT
        adiw ZL, 2
        dec  MIDDLE
        mov  COUNT, MIDDLE

phase \do
        combine \do, L0
        combine \do_with_carry, L1
1:
.rept 4
        combine \do_with_carry, H0
        st   Z+, H0
.endr
        dec  COUNT                      ; Keeps C.
        brne 1b
        combine \do_with_carry, H0
        combine \do_with_carry, H1

; The sum is less than 2^(8n) out of range, and 2u >= 2^16, so two corrections bring it back.
phase correct
        sbc  MASK, MASK
        clr  ONES
        movw V0, U0
        correct \undo, \undo_with_carry
        adc  MASK, ZERO                 ; A carry out of H cancels the sum's, and clears the mask.
        correct \undo, \undo_with_carry ; If the mask is still set, this one must carry.

; The last correction came into the range by a step of u * 2^k <= 2^(8n) - 2^k, so it stopped
; 2^k or more short of the far end. ONES is at most 2, so nothing carries out of H.
phase ripple
        movw ZL, RESULT
        \undo L0, ONES
        \undo_with_carry L1, ZERO
        st   Z+, L0
        st   Z+, L1
        ripple \undo_with_carry, MIDDLE, ZERO, ZERO
        \undo_with_carry H0, ZERO
        \undo_with_carry H1, ZERO
        st   Z+, H0
        st   Z+, H1
.endm

#endif
