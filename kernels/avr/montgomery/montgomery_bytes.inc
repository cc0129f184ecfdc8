/* Rows, columns and the quotient step, for Montgomery multiplication on 8-bit words.

   A row adds one byte times a whole number onto the bytes at Z. A column adds the byte products
   with the same i + j onto the accumulator T, in three registers. With n <= 64, a column of
   a * b + q * m has at most 128 products, so T stays below 2^23, even with the carry into it. */
#ifndef MONTGOMERY_BYTES_INC
#define MONTGOMERY_BYTES_INC

#define Z_AT     r24   /* The addresses stay where the caller put them. */
#define A_AT     r22
#define B_AT     r20
#define M_AT     r16
#define N        r18
#define STOP     r19

#define M_PRIME  r2    /* -1 / m mod 256. */
#define Q_I      r3    /* The latest byte of q. */
#define T0       r4
#define T1       r5
#define T2       r6
#define ZERO     r7    /* Beside T2, so that one movw copies two zeros. */
#define FIRST    r8
#define END      r9
#define ROW      r9    /* Counts rows, in the kernels that have no columns. */
#define A_I      r10   /* The byte of a that a row multiplies by. */
#define BYTE     r11   /* The byte of t that a row is adding to. */
#define CARRY    r12   /* The carry from one step of a row to the next. */
#define TOP      r13   /* A carry bit that the next row adds. */

#define SAVED    r2,r3,r4,r5,r6,r7,r8,r9,r10,r11,r12,r13,r28,r29

#include "montgomery.inc"

/* Sets N and M_PRIME, and clears T, FIRST, END and ROW. */
.macro take_arguments
        lsl  N
        lsl  N
        movw ZL, r14                    ; m_prime
        ld   M_PRIME, Z
        clr  T2
        clr  ZERO
        movw T0, T2
        movw FIRST, T2
.endm

/* Makes room on the stack for the 2n bytes of a * b, and points Z at it. */
.macro reserve_product
        grow_stack N, N
        adiw ZL, 1
.endm

/* Z -= n. Changes C. */
.macro step_back
        sub  ZL, N
        sbc  ZH, ZERO
.endm

/* The n bytes at Z := 0. Keeps Z. */
.macro clear_n_bytes
        mov  STOP, ZL
        add  STOP, N
1:      st   Z+, ZERO
        cpse ZL, STOP
        rjmp 1b
        step_back
.endm

/* Q_I := -low / m mod 256, so that adding Q_I * m clears the byte `low`. */
.macro find_quotient low
        mul  \low, M_PRIME
        mov  Q_I, r0
.endm

/* z := the n bytes at `from`, minus m if the bit above them, `top`, is 1. */
.macro finish from, top
        movw XL, \from
        movw YL, M_AT
        movw ZL, Z_AT
        subtract_masked_modulus \top
.endm

/* Rows */

/* Points Y at a number, and STOP at its end. */
.macro aim_at_row number
        movw YL, \number
        mov  STOP, YL
        add  STOP, N
.endm

/* (CARRY, BYTE) := x * (the next byte at Y) + (the byte at Z + offset) + CARRY.
   That is at most 255^2 + 2 * 255 = 2^16 - 1. */
.macro row_step x, offset
        ld   r1, Y+
        mul  \x, r1
        ldd  BYTE, Z + \offset
        add  r0, CARRY
        adc  r1, ZERO
        add  BYTE, r0
        mov  CARRY, r1
        adc  CARRY, ZERO
.endm

/* Adds x * number onto the n bytes at Z. Byte n of the sum is left in CARRY, and Z at its place. */
.macro add_row x, number
        aim_at_row \number
        clr  CARRY
1:      row_step \x, 0
        st   Z+, BYTE
        cpse YL, STOP
        rjmp 1b
.endm

/* Adds onto z the row Q_I * m that clears its byte 0, and stores each other byte one place lower.
   Byte n of the sum is left in CARRY, and Z at its place, which is now z[n - 1]. */
.macro reduce_row_and_shift
phase quotient
        movw ZL, Z_AT
        ld   BYTE, Z
        find_quotient BYTE
phase reduce
        aim_at_row M_AT
        clr  CARRY
        row_step Q_I, 0
1:      row_step Q_I, 1
        st   Z+, BYTE
        cpse YL, STOP
        rjmp 1b
.endm

/* Columns */

/* T += x * (the byte that `ld` finds at `source`). */
.macro add_product x, source
        ld   r1, \source
        mul  \x, r1
        add  T0, r0
        adc  T1, r1
        adc  T2, ZERO                   ; T < 2^23.
.endm

/* T += byte. Requires T < 2^15, as it is after a shift, so that no carry reaches T2. */
.macro add_byte byte
        add  T0, \byte
        adc  T1, ZERO
.endm

/* T := T div 256. */
.macro shift_sum
        mov  T0, T1
        mov  T1, T2
        clr  T2
.endm

/* Moves the lowest byte of T out to Z+. */
.macro shift_out
        st   Z+, T0
        shift_sum
.endm

/* T += x[i] * y[j] for FIRST <= i < END, while j falls from END - 1. There may be no such i.
   With `but_last`, X stops at the last x[i], and Y just above its y[j]. */
.macro sum_column x, y, but_last=0
        movw XL, \x
        movw YL, \y
        aim_at_column
.if \but_last
        dec  STOP
.endif
        rjmp 2f
1:      ld   r0, X+
        add_product r0, -Y
2:      cpse XL, STOP
        rjmp 1b
.endm

/* Adds column i = END - 1 of q * m to T, and shifts. The column's last product is q[i] * m[0], and
   q[i] is chosen here to make the byte that is shifted out zero. q is kept in z. */
.macro reduce_low_column
phase reduce
        sum_column Z_AT, M_AT, but_last=1
phase quotient
        find_quotient T0
        st   X, Q_I
phase reduce
        add_product Q_I, -Y
        shift_sum
.endm

#endif
