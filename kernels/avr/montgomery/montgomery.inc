/* What the Montgomery kernels share, whatever the size of their words.

   Each finds the quotient q for which R = 2^(8n) divides a * b + q * m, and gives that sum over R.
   t is the part of the sum that is in memory, and T the part in registers.

   Include this file after naming these registers:

     N           n, the length of each number in bytes
     FIRST, END  a column reads the bytes from FIRST to END - 1 of both its factors
     STOP        the low byte of the address at which a loop ends
     ZERO        holds 0 */
#ifndef MONTGOMERY_INC
#define MONTGOMERY_INC

/* SP := SP - or + the sum of some registers, and Z := SP. Changes C and r0. */
.macro move_stack low_step, high_step, sizes:vararg
        in   ZL, SPL
        in   ZH, SPH
.irp size, \sizes
        \low_step  ZL, \size
        \high_step ZH, ZERO
.endr
        set_stack_pointer ZL, ZH
.endm

.macro grow_stack sizes:vararg
        move_stack sub, sbc, \sizes
.endm

.macro shrink_stack sizes:vararg
        move_stack add, adc, \sizes
.endm

/* Moves X and Y from the starts of two numbers to the ends of a column, from where X will move up
   to STOP and Y down. Changes C. */
.macro aim_at_column
        mov  STOP, XL
        add  STOP, END
        add  XL, FIRST
        adc  XH, ZERO
        add  YL, END
        adc  YH, ZERO
.endm

/* The n bytes at Z := the n bytes at X, minus the modulus at Y if the bit above them, `top`, is 1.
   X may equal Z.

   The number is (a * b + q * m) / R, and a, b, q < R, so it is below R + m. One
   subtraction therefore brings it below R, and the last borrow cancels the top bit. */
.macro subtract_masked_modulus top
        mov  STOP, YL
        add  STOP, N
        neg  \top
        clc
1:
.rept 4
        ld   r0, X+
        ld   r1, Y+
        and  r1, \top                   ; Keeps the borrow, as cpse does.
        sbc  r0, r1
        st   Z+, r0
.endr
        cpse YL, STOP
        rjmp 1b
.endm

#endif
