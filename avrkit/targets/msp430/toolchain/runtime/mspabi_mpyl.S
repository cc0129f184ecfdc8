; r13:r12 := r13:r12 * r15:r14 mod 2^32. Compiled C calls it for a product of longs.
        .text
        .weak __mspabi_mpyl
__mspabi_mpyl:
        mov  r12, &MPY
        mov  r14, &OP2
        mov  r12, &MAC
        mov  &RESLO, r12
        mov  &RESHI, &RESLO     ; Only the low words of the two cross products count.
        mov  r15, &OP2
        mov  r13, &MAC
        mov  r14, &OP2
        mov  &RESLO, r13
        ret
