/* Names and macros for every kernel that is written in assembly. */
#ifndef AVRKIT_INC
#define AVRKIT_INC

#define SPL  0x3d
#define SPH  0x3e
#define SREG 0x3f

/* Names the code from here to the next `phase`, for the figures. It emits no instruction.
   Underscores show as spaces, and a dot nests: `phase low_columns.multiply`. */
.macro phase name
phase.\@.\name:
.endm

/* Starts a function that C can call, saving the registers that follow its name. */
.macro function name, saved:vararg
        .text
        .global \name
        .type \name, @function
\name:
        phase entry
        push_all \saved
.endm

/* Ends it. Give the same registers, in the same order. */
.macro end_function name, saved:vararg
        phase exit
        pop_all \saved
        clr  r1
        ret
        .size \name, . - \name
.endm

.macro push_all first, rest:vararg
.ifnb \first
        push \first
        push_all \rest
.endif
.endm

.macro pop_all first, rest:vararg
.ifnb \first
        pop_all \rest
        pop  \first
.endif
.endm

/* SP := the pair. Changes r0. No interrupt may see half of the new SP, and one more instruction
   runs after SREG is restored. */
.macro set_stack_pointer low, high
        in   r0, SREG
        cli
        out  SPH, \high
        out  SREG, r0
        out  SPL, \low
.endm

#define XL r26
#define XH r27
#define YL r28
#define YH r29
#define ZL r30
#define ZH r31
#define CALLEE_SAVED r2,r3,r4,r5,r6,r7,r8,r9,r10,r11,r12,r13,r14,r15,r16,r17,r28,r29

#endif
