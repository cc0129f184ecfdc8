; Rows: each word of a goes to MPY once. The words of b wait in r11, r15 and r14.
; A row adds a[i] * b to top:mid:low and stores low, whose register then takes the new top word.
.macro  row offset, low, mid, top
        mov  @r13+, &MPY
        mov  r11, &OP2          ; The products by b[0] and b[2] do not overlap: one carry chain.
        add  &RESLO, \low
        addc &RESHI, \mid
        mov  \low, \offset(r12)
        mov  r14, &OP2
        addc &RESLO, \top
        mov  &RESHI, \low
        adc  \low               ; RESHI is at most 0xfffe.
        mov  r15, &OP2
        add  &RESLO, \mid
        addc &RESHI, \top
        adc  \low               ; The rows so far fit these words.
.endm
        .global mul48
mul48:
        push r10
        push r9
        push r8
        mov  @r14+, r11
        mov  @r14+, r15
        mov  @r14, r14

        mov  @r13+, &MPY        ; The first row has nothing to add to.
        mov  r11, &OP2
        mov  &RESLO, 0(r12)
        mov  &RESHI, r10
        mov  r15, &OP2
        add  &RESLO, r10
        mov  &RESHI, r9
        mov  r14, &OP2
        addc &RESLO, r9
        mov  &RESHI, r8
        adc  r8
        row  2, r10, r9, r8
        row  4, r9, r8, r10
        mov  r8, 6(r12)
        mov  r10, 8(r12)
        mov  r9, 10(r12)

        pop  r8
        pop  r9
        pop  r10
        ret
