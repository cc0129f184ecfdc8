/* z := a * b  (mod p),  p = u * 2^k + 1,  k = 8n - 16,  for a 16-bit b

   void opf_mul16(uint8_t *z, const uint8_t *a, const uint8_t *b, uint8_t words, uint16_t u);

   Write a * b = h * 2^k + t, and h = q * u + r. Since u * 2^k = -1 (mod p), the product is
   congruent to r * 2^k + t - q. There is no Montgomery factor, so z is in whatever form a was.

   The chip cannot divide, and h is secret, so q comes from a reciprocal of u. Every estimate is
   strictly too low. So r >= 1 unless q = 0, and subtracting q cannot make the result negative.

   Requires  n = 4 * words, 2 <= words <= 64; 2^15 <= u < 2^16.
             a: any n-byte value, b: any 2-byte value, least significant byte first.
   Ensures   z < 2^(8n). z is congruent, but may be p or more.
   Overlap   z may be the same buffer as a. b may lie anywhere, for it is read first.
   Timing    Branches and addresses depend on n and the pointers only.
   Source    Liu, Großschädl and Wong (2014) time this operation in Table 1, but give no method.
             Ours is inferred, and may not be theirs. */

#include "avrkit.inc"
#include "rolled_carry.inc"

#define WORD_BYTES 4
#define U_BYTES    2

#define U0    r16
#define U1    r17
#define COUNT r18
#define ZERO  r19
#define H0    r20  /* Two pairs that hold the product's carry in turn, and finally h. */
#define H1    r21
#define H2    r22
#define H3    r23
#define A0    r24
#define A1    r25
#define B0    r28
#define B1    r29

#define Q0     r24  /* Once the product is done: the quotient, */
#define Q1     r25
#define Q2     r26
#define RECIP0 r28  /* and an estimate of w, where 1 + w = 2^16 / u. */
#define RECIP1 r29
#define SEED   r26  /* Before q: the first guess at RECIP1, */
#define E0     r24  /* and its error. */
#define E1     r25
#define SPARE  r27

/* (s3, s2, s1, s0) := (s1, s0) + (the two bytes at X) * b, which always fits. Moves X up. */
.macro multiply_pair s0, s1, s2, s3
        ld   A0, X+
        ld   A1, X+
        mul  A1, B1
        movw \s2, r0
        mul  A0, B0
        add  \s0, r0
        adc  \s1, r1
        adc  \s2, ZERO
        adc  \s3, ZERO
        mul  A0, B1
        add  \s1, r0
        adc  \s2, r1
        adc  \s3, ZERO
        mul  A1, B0
        add  \s1, r0
        adc  \s2, r1
        adc  \s3, ZERO
.endm

/* (H2, H1, H0) -= q * u, modulo 2^24. Changes C. */
.macro subtract_times_u q
        mul  \q, U0
        sub  H0, r0
        sbc  H1, r1
        sbc  H2, ZERO
        mul  \q, U1
        sub  H1, r0
        sbc  H2, r1
.endm

/* q += byte. q <= h / u < 2^17, so nothing carries out. */
.macro add_to_quotient byte
        add  Q0, \byte
        adc  Q1, ZERO
        adc  Q2, ZERO
.endm

function opf_mul16, YL, YH
phase set_up
        movw ZL, r20                    ; b
        ld   B0, Z+
        ld   B1, Z
        movw XL, r22                    ; a
        movw ZL, r24                    ; z
        push COUNT
        clr  ZERO
        clr  H2
        clr  H3

; t goes to z, and h stays in registers.
phase multiply
        rjmp 2f
1:      st   Z+, H0
        st   Z+, H1
2:      multiply_pair H2, H3, H0, H1
        st   Z+, H2
        st   Z+, H3
        multiply_pair H0, H1, H2, H3
        dec  COUNT
        brne 1b

; Read u, SEED, E and RECIP as fractions below 1, and let d = 1 - u <= 1/2. Then 1/u = 1 + w, where
; w = d + d^2 + d^3 + ... Five terms, by Horner's rule on single bytes, leave an error
; e = 1 - u * (1 + SEED) with 2^-16 <= e < 7/256: d^6 for the tail, and 3/256 for rounding down.
phase reciprocal
        movw E0, U0
        com  E0
        com  E1                         ; d - 2^-16.
        mov  r1, E1
.rept 4
        mul  r1, E1
        add  r1, E1                     ; Below w, which is at most 1: no carry out.
.endr
        mov  SEED, r1

; One step of Newton's method squares the error: 0 < w - RECIP < 2 * e^2 + 3 * 2^-16 < 101 * 2^-16.
        mul  SEED, U1
        sub  E0, r0
        sbc  E1, r1
        mul  SEED, U0
        sub  E0, r1
        sbc  E1, ZERO                   ; e - 2^-16 <= E < e: no borrow.
        mul  SEED, E1
        movw RECIP0, r0
        mul  SEED, E0
        add  RECIP0, r1
        adc  RECIP1, SEED
        add  RECIP0, E0
        adc  RECIP1, E1                 ; RECIP = SEED + E * (1 + SEED) < w: no carry out.

; q := (H3, H2) * (1 + RECIP). It falls short of h / u by less than 101 for the error in
; RECIP, 2 for the ignored half of h, and 3 for the ignored bytes of products.
phase divide.estimate
        clr  Q2
        mul  H3, RECIP1
        movw Q0, r0
        mul  H3, RECIP0
        add  Q0, r1
        adc  Q1, ZERO
        mul  H2, RECIP1
        add  Q0, r1
        adc  Q1, ZERO                   ; Part of a 32-bit product: no carry out.
        add  Q0, H2
        adc  Q1, H3
        adc  Q2, ZERO

; h -= q * u. That leaves less than 128 * u < 2^23, so three bytes are enough.
        subtract_times_u Q0
        mul  Q1, U0
        sub  H1, r0
        sbc  H2, r1
        mul  Q1, U1
        sub  H2, r0
        mul  Q2, U0
        sub  H2, r0

; The rest of the quotient is below 128. This estimate of it falls short by less than 1 for
; rounding, w for ignoring H1 * RECIP1, and 1 for H0 and the error in RECIP. So it leaves
; h < u + 2^16.
phase divide.refine
        mul  H2, RECIP1
        add  r0, H1
        adc  r1, H2
        mov  SPARE, r1
        add_to_quotient SPARE
        subtract_times_u SPARE

; H2 is 0 or 1. Subtract u once more if it is 1, and the borrow cancels it: r = (H1, H0).
phase divide.correct
        add_to_quotient H2
        neg  H2
        movw r0, U0
        and  r0, H2
        and  r1, H2
        sub  H0, r0
        sbc  H1, r1

phase subtract_quotient
        pop  COUNT
        dec  COUNT
        ldi  SPARE, WORD_BYTES
        mul  COUNT, SPARE
        sub  ZL, r0
        sbc  ZH, r1
        sbiw ZL, WORD_BYTES - U_BYTES   ; Back over all n - 2 bytes of t, to z[0].
        ld   r0, Z
        sub  r0, Q0
        st   Z+, r0
        ld   r0, Z
        sbc  r0, Q1
        st   Z+, r0
        ripple sbc, COUNT, Q2, ZERO
        sbc  H0, ZERO
        sbc  H1, ZERO                   ; r >= 1 unless q = 0, and q < 2^k: no borrow.
        st   Z+, H0
        st   Z+, H1

end_function opf_mul16, YL, YH
