/* Macros for a kernel that is written in the MSP430's assembly. */
#ifndef AVRKIT_INC
#define AVRKIT_INC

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

#define CALLEE_SAVED r4,r5,r6,r7,r8,r9,r10

#endif
