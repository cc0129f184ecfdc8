; r12 := r12 * r13 mod 2^16. Compiled C calls it for a product of ints.
        .text
        .weak __mspabi_mpyi
__mspabi_mpyi:
        mov  r12, &MPY
        mov  r13, &OP2
        mov  &RESLO, r12
        ret
