; Product scanning, with both operands in registers that the caller does not need back.
.macro  accumulate x, y, low, mid, top
        mul  \x, \y
        add  \low, r0
        adc  \mid, r1
        adc  \top, r27          ; Three products and a carry stay below 2^24.
.endm
        .global mul24
mul24:
        movw r30, r22
        movw r26, r20
        ldd  r18, Z+0           ; a
        ldd  r19, Z+1
        ldd  r20, Z+2
        ld   r21, X+            ; b
        ld   r22, X+
        ld   r23, X+
        movw r30, r24
        clr  r26
        clr  r27

        mul  r18, r21
        movw r24, r0
        st   Z+, r24
        clr  r24
        accumulate r18, r22, r25, r26, r24
        accumulate r19, r21, r25, r26, r24
        st   Z+, r25
        clr  r25
        accumulate r18, r23, r26, r24, r25
        accumulate r19, r22, r26, r24, r25
        accumulate r20, r21, r26, r24, r25
        st   Z+, r26
        clr  r26
        accumulate r19, r23, r24, r25, r26
        accumulate r20, r22, r24, r25, r26
        st   Z+, r24
        mul  r20, r23
        add  r25, r0
        adc  r26, r1            ; The product fits six bytes.
        st   Z+, r25
        st   Z+, r26
        clr  r1
        ret
