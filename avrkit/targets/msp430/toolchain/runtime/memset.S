; void *memset(void *to, int byte, size_t n)
        .text
        .weak memset
memset:
        mov  r12, r15
        jmp  2f
1:      mov.b r13, 0(r15)
        inc  r15
2:      dec  r14
        jc   1b                 ; No borrow: the count was not yet zero.
        ret
