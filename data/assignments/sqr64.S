; A column at a time: sum the products above the diagonal, double, then add the square and the carry.
; a[i] is in register 18 + i, the column in r14:r27:r26, and the last one's carry in r17:r16.
.macro  accumulate low, high
        add  r26, \low
        adc  r27, \high
        adc  r14, r15           ; A column and its carry stay below 2^24.
.endm
        .global sqr64
sqr64:
        push r14
        push r15
        push r16
        push r17
        movw r30, r24
        movw r26, r22
.irp register, r18, r19, r20, r21, r22, r23, r24, r25
        ld   \register, X+
.endr
        clr  r15
        clr  r16
        clr  r17

.set k, 0
.rept 15
        clr  r14
        movw r26, r14
  .set i, 0
  .rept (k + 1) / 2
    .if k - i < 8
        mul  18 + i, 18 + k - i
        accumulate r0, r1
    .endif
    .set i, i + 1
  .endr
        lsl  r26
        rol  r27
        rol  r14
  .if k % 2 == 0
        mul  18 + k / 2, 18 + k / 2
        accumulate r0, r1
  .endif
        accumulate r16, r17
        st   Z+, r26
        mov  r16, r27
        mov  r17, r14
  .set k, k + 1
.endr
        st   Z, r16

        pop  r17
        pop  r16
        pop  r15
        pop  r14
        clr  r1
        ret
