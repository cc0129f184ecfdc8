; r15..r12 shifted by the count at 2(sp). Compiled C calls these to shift a long long by a variable.
        .text
        .weak __ashldi3, __lshrdi3, __ashrdi3
1:      rla  r12
        rlc  r13
        rlc  r14
        rlc  r15
__ashldi3:
        dec.b 2(sp)
        jc   1b                 ; No borrow: the count was not yet zero.
        ret

1:      clrc
        rrc  r15
        rrc  r14
        rrc  r13
        rrc  r12
__lshrdi3:
        dec.b 2(sp)
        jc   1b
        ret

1:      rra  r15
        rrc  r14
        rrc  r13
        rrc  r12
__ashrdi3:
        dec.b 2(sp)
        jc   1b
        ret
