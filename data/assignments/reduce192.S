; With a as 64-bit words a0 to a5, z = (a2, a1, a0) + (0, a3, a3) + (a4, a4, 0) + (a5, a5, a5).
; Z points at a and Y at z. The running sum is r19:r18, and r1 stays zero.
.macro  sum_word starts:vararg
  .set i, 0
  .rept 8
    .irp start, \starts
        ldd  r0, Z + \start + i
        add  r18, r0
        adc  r19, r1            ; Four bytes and a carry stay below 2^16.
    .endr
        st   Y+, r18
        mov  r18, r19
        clr  r19
    .set i, i + 1
  .endr
.endm

; z += r18 * (2^64 + 1), through its first `length` bytes. Leaves the carry in C.
.macro  fold length
  .set i, 0
  .rept \length
        ldd  r0, Y + i
    .if i == 0
        add  r0, r18
    .elseif i == 8
        adc  r0, r18
    .else
        adc  r0, r1
    .endif
        std  Y + i, r0
    .set i, i + 1
  .endr
.endm

        .global reduce192
reduce192:
        push r28
        push r29
        movw r28, r24
        movw r30, r22
        clr  r18
        clr  r19
        sum_word 0, 24, 40
        sum_word 8, 24, 32, 40
        sum_word 16, 32, 40
        movw r28, r24
        fold 24
        clr  r18
        rol  r18
        fold 9                  ; After an overflow, z is below 2^67, so no carry leaves byte 8.
        pop  r29
        pop  r28
        ret
