; r15..r12 := r11..r8 * r15..r12 mod 2^64. Compiled C calls it for a product of long longs.
; It scans columns from the highest down, so each column's word replaces one that is done with.
.macro  product mode, x, y
        mov  \x, &\mode
        mov  \y, &OP2
.endm
        .text
        .weak __mspabi_mpyll
__mspabi_mpyll:
        product MPY, r8, r15
        product MAC, r9, r14
        product MAC, r10, r13
        product MAC, r11, r12
        mov  &RESLO, r15

        product MPY, r8, r14
        product MAC, r9, r13
        product MAC, r10, r12
        mov  &RESLO, r14
        add  &RESHI, r15

        product MPY, r8, r13
        product MAC, r9, r12
        mov  &RESLO, r13
        add  &RESHI, r14
        addc &SUMEXT, r15

        product MPY, r8, r12
        mov  &RESLO, r12
        add  &RESHI, r13
        adc  r14
        adc  r15
        ret
