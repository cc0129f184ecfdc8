; r13:r12 shifted by r14 bits. Compiled C calls these to shift a long by a variable.
        .text
        .weak __mspabi_slll, __mspabi_srll, __mspabi_sral
1:      rla  r12
        rlc  r13
__mspabi_slll:
        dec.b r14
        jc   1b                 ; No borrow: the count was not yet zero.
        ret

1:      clrc
        rrc  r13
        rrc  r12
__mspabi_srll:
        dec.b r14
        jc   1b
        ret

1:      rra  r13
        rrc  r12
__mspabi_sral:
        dec.b r14
        jc   1b
        ret
