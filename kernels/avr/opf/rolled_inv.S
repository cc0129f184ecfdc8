/* z := 1 / a  (mod p),  p = u * 2^k + 1,  k = 8n - 16

   uint8_t opf_inv(uint8_t *z, const uint8_t *a, uint8_t words, uint16_t u);

   The binary form of Euclid's algorithm. Start with (f, x) = (a, 1) and (g, y) = (p, 0), and keep
   f = x * a and g = y * a (mod p), with g odd and x and y in [0, p). If f is odd, swap the pairs
   so that f > g, and subtract (g, y) from (f, x). Now f is even, so halve f and x. Each step
   at least halves f * g and keeps their gcd, so within 16n steps both equal gcd(a, p).

   x starts in z. The other numbers are on the stack: from the top, f, g, y and n zeros.

   Requires  n = 4 * words, 2 <= words <= 64; 2^15 <= u < 2^16. p need not be prime.
             a: any n-byte value, least significant byte first.
             4n bytes of stack, beside the saved registers.
   Ensures   Returns 0, with z < p. There is no Montgomery factor. Or returns 1, with z undefined,
             if a is 0 modulo p or shares a factor with p.
   Overlap   z may overlap a, which is copied first.
   Timing    NOT constant-time: branches and addresses depend on a. Blind a secret first:
             multiply it by a random number, and the result by the same.
   Source    Liu, Großschädl and Wong (2014), Section 4, name the method but do not list it, so
             ours is inferred. It departs from the textbook in three ways. One pass subtracts and
             halves up to eight times. f and g shorten as they shrink. And it stops at f = g, not
             f = 1, which also catches a common factor and needs no reduced a. */

#include "avrkit.inc"

#define WORD_BYTES 4
#define U_BYTES    2

#define F_AT     r2   /* Pairs that point at the four numbers. Swapping pointers swaps numbers. */
#define G_AT     r4
#define X_AT     r6
#define Y_AT     r8
#define NIL_AT   r10  /* n zero bytes, subtracted in place of g and y while f is even. */
#define Y_OR_NIL r12
#define DROPPED  r14  /* The byte that a shift drops. */
#define LAST     r16  /* n - 1. */
#define TOP      r17  /* Neither f nor g has a non-zero byte above this one. */
#define U0       r18
#define U1       r19
#define DIFF0    r24  /* One word of a difference. */
#define DIFF1    r20
#define DIFF2    r15
#define DIFF3    r22
#define SCALED1  r20  /* Bytes 1 to 4 of that word times SCALE, in two pairs. */
#define SCALED2  r21
#define SCALED3  r22
#define SCALED4  r23
#define COUNT    r25
#define SCALE    r28  /* 2^(8-j): to shift right by j, multiply by this and drop a byte. */
#define BORROW   r29  /* 0 or 0xff. It is kept here because `mul` changes C. */

/* pair := the address of the byte that was pushed last. */
.macro point_at_stack pair
        in   ZL, SPL
        in   ZH, SPH
        adiw ZL, 1
        movw \pair, ZL
.endm

/* Repeats from `label` until COUNT, which falls by `step`, would be negative. Changes C. */
.macro repeat label, step=1
        subi COUNT, \step
        brcc \label
.endm

/* Pushes n - `fewer` copies of r1, which is still zero. */
.macro push_zeros fewer=0
        mov  COUNT, LAST
.if \fewer
        subi COUNT, \fewer
.endif
1:      push r1
        repeat 1b
.endm

/* (high, low) := base + TOP. Changes C. */
.macro point_at_top low, high, base
        movw \low, \base
        add  \low, TOP
        brcc 1f
        inc  \high
1:
.endm

.macro swap_pairs first, second
        movw r0, \first
        movw \first, \second
        movw \second, r0
.endm

/* DIFF := (the word at Z + offset) - (the word at X), moving X up. `first` is sub, or sbc to take
   a borrow from C. The borrow out goes to BORROW. */
.macro subtract_word first, offset
        ldd  DIFF0, Z + \offset
        ldd  DIFF1, Z + \offset + 1
        ldd  DIFF2, Z + \offset + 2
        ldd  DIFF3, Z + \offset + 3
        ld   r0, X+
        \first DIFF0, r0
.irp byte, DIFF1, DIFF2, DIFF3
        ld   r0, X+
        sbc  \byte, r0
.endr
        sbc  BORROW, BORROW
.endm

/* (SCALED2, SCALED1, r0) := (DIFF1, DIFF0) * SCALE. SCALE is a power of two, so the two products
   share no bits, and `or` adds them. Changes C. */
.macro scale_low_half
        mul  DIFF1, SCALE
        movw SCALED1, r0
        mul  DIFF0, SCALE
        or   SCALED1, r1
.endm

/* (the number at Z) := (itself - the number at X) * SCALE div 256, as far as the word that holds
   byte `last`. Requires the lowest word's difference in DIFF. Leaves Z at the top byte, which is
   not stored yet. The top three bytes are left in (SCALED4, SCALED3, SCALED2). */
.macro subtract_and_shift last
        mov  COUNT, \last
        scale_low_half
        mov  DROPPED, r0
        rjmp 2f
1:      lsl  BORROW
        subtract_word sbc, 1
        scale_low_half
        or   SCALED4, r0                ; Completes the top byte of the word before.
        st   Z+, SCALED4
2:      mul  DIFF3, SCALE
        movw SCALED3, r0
        mul  DIFF2, SCALE
        or   SCALED2, r0
        or   SCALED3, r1
        st   Z+, SCALED1
        st   Z+, SCALED2
        st   Z+, SCALED3
        repeat 1b, WORD_BYTES
.endm

function opf_inv, CALLEE_SAVED
phase set_up
        movw X_AT, r24                  ; z
        movw XL, r22                    ; a
        mov  LAST, r20                  ; words
        lsl  LAST
        lsl  LAST
        dec  LAST
        mov  TOP, LAST

        push_zeros
        point_at_stack NIL_AT

        push_zeros                      ; y := 0.
        point_at_stack Y_AT

        push U1                         ; g := p.
        push U0
        push_zeros (U_BYTES + 1)
        ldi  DIFF1, 1
        push DIFF1
        point_at_stack G_AT

        add  XL, LAST                   ; f := a.
        adc  XH, r1
        adiw XL, 1
        clr  DIFF0
        mov  COUNT, LAST
1:      ld   r0, -X
        or   DIFF0, r0
        push r0
        repeat 1b
        point_at_stack F_AT

        movw ZL, X_AT                   ; x := 1, in z.
        mov  COUNT, LAST
1:      st   Z+, DIFF1
        clr  DIFF1
        repeat 1b

        tst  DIFF0                      ; No halving would make a = 0 odd. Subtraction leaves
        brne next_step                  ; f > 0, so this is the only time that f can be 0.
no_inverse:
phase finish
        ldi  r24, 1
        rjmp release

; f = g = gcd(a, p), and its lowest byte is in DIFF0. If the gcd is 1 then x and y are both the
; inverse, so it does not matter which of them is in z.
equal:
        cpi  DIFF0, 1
        brne no_inverse
        tst  TOP
        brne no_inverse
        clr  r24
        rjmp release

shorten:
phase compare
        dec  TOP                        ; g is odd, so this stops at byte 0 or before.
next_step:
        movw ZL, F_AT
        ld   DIFF0, Z
        movw XL, NIL_AT
        movw Y_OR_NIL, NIL_AT
        sbrs DIFF0, 0
        rjmp reduce_f

        point_at_top ZL, ZH, F_AT
        point_at_top XL, XH, G_AT
        ld   DIFF0, Z
        ld   DIFF1, X
        cp   DIFF0, DIFF1
        brne 2f
        tst  DIFF0
        breq shorten
        mov  COUNT, TOP
1:      subi COUNT, 1
        brcs equal
        ld   DIFF0, -Z
        ld   DIFF1, -X
        cp   DIFF0, DIFF1
        breq 1b
2:      brcc 3f
        swap_pairs F_AT, G_AT
        swap_pairs X_AT, Y_AT
3:      movw ZL, F_AT
        movw XL, G_AT
        movw Y_OR_NIL, Y_AT

; f := (f - g) / 2^j, where j counts the zero bits at the bottom of f - g, from 1 up to 8.
reduce_f:
phase reduce_f
        subtract_word sub, 0
        ldi  SCALE, 0x80
        mov  r0, DIFF0
        lsr  r0
        or   r0, SCALE                  ; A 1 in place of bit 8, so the search stops at j = 8.
        rjmp 2f
1:      lsr  SCALE
2:      lsr  r0
        brcc 1b
        subtract_and_shift TOP          ; f > g: no borrow.
        st   Z, SCALED4

; x := (x - y) / 2^j (mod p). The shift drops a byte that stands for DROPPED / 256, and
; 1 / 256 = -u * 2^(k-8) (mod p). So subtract DROPPED * u from the top three bytes.
phase reduce_x
        movw ZL, X_AT
        movw XL, Y_OR_NIL
        subtract_word sub, 0
        subtract_and_shift LAST
        and  SCALE, BORROW
        sub  SCALED4, SCALE             ; Extends the sign, which stays in BORROW.

        mul  DROPPED, U0
        movw XL, r0
        mul  DROPPED, U1
        clr  DIFF0
        add  r0, XH
        adc  r1, DIFF0                  ; The product has three bytes.
        sub  SCALED2, XL
        sbc  SCALED3, r0
        sbc  SCALED4, r1
        sbc  BORROW, DIFF0

; The result is in (-p, p), for x - y > -p and DROPPED <= 256 - SCALE. Add p if it is negative.
        sbiw ZL, U_BYTES                ; Back to the lowest of those three bytes.
        st   Z+, SCALED2
        tst  BORROW
        brne 1f
        st   Z+, SCALED3
        st   Z, SCALED4
        rjmp next_step
1:      add  SCALED3, U0
        adc  SCALED4, U1                ; The carry cancels the sign.
        st   Z+, SCALED3
        st   Z, SCALED4
        movw ZL, X_AT
2:      ld   r0, Z
        inc  r0
        st   Z+, r0
        breq 2b                         ; The sum is below p, so the carry stops within x.
        rjmp next_step

; The zeros were pushed first, so their last byte is where SP was.
release:
phase finish
        movw ZL, NIL_AT
        clr  r1
        add  ZL, LAST
        adc  ZH, r1
        set_stack_pointer ZL, ZH

end_function opf_inv, CALLEE_SAVED
