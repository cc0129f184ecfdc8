/* Sending a carry or a borrow through a number in memory, in constant time. */
#ifndef ROLLED_CARRY_INC
#define ROLLED_CARRY_INC

/* Applies `op`, adc or sbc, to the `count` words at Z, and moves Z past them. The number that it
   adds or subtracts is C plus the register `first`. Clears `count` and `first`, and leaves the
   carry in C. */
.macro ripple op, count, first, zero
1:
.irp operand, \first, \zero, \zero, \zero
        ld   r0, Z
        \op  r0, \operand
        st   Z+, r0
.endr
.ifnc \first, \zero
        clr  \first
.endif
        dec  \count                     ; Keeps C.
        brne 1b
.endm

#endif
