/* z := a * b mod m, by pairwise products and a quotient that is found by looking ahead

   void look_ahead(uint8_t *z, const uint8_t *a, const uint8_t *b, uint8_t words,
                   const uint8_t *m, const uint8_t *rho);

   The comments use the slides' symbols, but keep X, Y and Z for the pointers. x = a, y = b and
   P = m have n digits in base B = 2^32, and the z_i are the digits of the quotient x y div P. A
   signed accumulator A gathers x y - P * quotient from the top digit down. With d_i = x_i y_i and
   r = p_i z_i - d_i, step i adds these *terms* to digit i + j of A:

       r + (x_i + x_j)(y_i + y_j)  if j < i,      -r  if j = i,
       r - (p_i + p_j)(z_i + z_j)  if j > i.

   A term is *due* until it has been added. Step i needs z_i first, so it looks ahead: it adds
   the three highest terms that are due to the top digits of A, and multiplies by rho, the
   reciprocal of the top of P. All this takes n^2 + 7n - 3 digit multiplications.
   avrkit.look_ahead_model is the same method in Python.

   Bounds. A term is below 3 B^2, so the due terms that the look-ahead omits would change its
   result by less than 11. Counting the rounding of rho too, the estimate of z_i is off by less
   than eps = 32 / B before it is rounded down. So what remains to be divided after step i lies
   between -eps and 1 + eps times P B^i, and one correction always suffices. A differs from that
   remainder by the terms due, so it is then within 5 B^(i+n) of zero. Thus i + n digits and a
   signed byte hold A, and all above them is dropped.

   Requires  n = words, 2 <= n <= 16. m has its top bit set; a, b < m. All are 4n bytes, least
             significant first. rho = 2^128 div (the top 64 bits of m), in 9 bytes.
   Ensures   z < m.
   Overlap   a may equal b; z overlaps neither.
   Timing    NOT constant: it branches on the carries of digit sums, and on corrections.
   Source    Blümel, Laue and Huss (2005), the variant whose z_i never exceeds a digit. The slides
             give the general look-ahead only; that of the first two steps and the last is
             inferred and may not be theirs. The final test is A >= P, where they have A > P. */

#include "avrkit.inc"
#include "wide_digits.inc"

#define COUNT r17

/* Sizes in bytes. */
#define DIGIT     4
#define DOUBLE    8   /* Two digits, as in a product. */
#define WIDE      9   /* Two digits and a signed byte, as in the sum T. */

/* The stack frame, from low addresses to high:

       | variables | record 0 | ... | record n - 1 | A: 2n digits |
      Y

   Record j holds what belongs to digit j. Its pointer stands one byte below it, as Y does.

       | x_j | y_j | p_j |    d_j    | z_j |  p_j z_j  |
                                     |    DUE_J   |                                             */
#define X_J       1
#define Y_J       5
#define P_J       9
#define D_J      13
#define Z_J      21
#define PZ_J     25   /* p_j z_j. */
#define DUE_J    21   /* Until z_j is known: the term due at digit j + n - 1, negated. */
#define RECORD   32

/* The variables, at Y. They begin with x_i, y_i, p_i and z_i, at their offsets in a record. */
#define R_I      25   /* r. This and the next two are WIDE. */
#define AHEAD    25   /* Until r is known: what the look-ahead gives. */
#define RHO      34
#define RESULT   43   /* Points to z. */
#define OLD_SP   45
#define LAST     47   /* Points to record n - 1, */
#define CURRENT  49   /* to record i, */
#define A_LOW    51   /* to digit i of A, */
#define A_HIGH   53   /* and to digit i + n - 2 of A. */
#define WORDS    55
#define STEP     56   /* i. */
#define RECORDS  56   /* Y + RECORDS points to record 0. */

.macro point_at_record_0
        movw ZL, YL
        adiw ZL, RECORDS
.endm

/* Moves a pointer among the variables down, and leaves it in Z. */
.macro step_down variable, distance
        get  Y, \variable, ZL, ZH
        sbiw ZL, \distance
        put  Y, \variable, ZL, ZH
.endm

/* Copies the number at `source` into one field of every record. */
.macro spread source, field
        movw XL, \source
        point_at_record_0
        ldd  COUNT, Y + WORDS
1:      get  X, 0, LOW_T
        put  Z, \field, LOW_T
        adiw ZL, RECORD
        dec  COUNT
        brne 1b
.endm

/* T += (the digit at one pointer and offset) * (the digit at another). */
.macro add_product f_pointer, f_offset, b_pointer, b_offset
        get  \f_pointer, \f_offset, FACTOR_F
        get  \b_pointer, \b_offset, FACTOR_B
        rcall multiply
.endm

/* Adds T's low digit to the digit of A at X, and moves on to the next digit and record.
   `carry` is adc; or sbc, if the rest of T is complemented. */
.macro finish_digit carry
        clc
.irp byte, LOW_T
        ld   r0, X
        adc  r0, \byte
        st   X+, r0
.endr
.irp byte, HIGH_T, T8
        \carry \byte, ZERO
.endr
        shift_signed_sum
        adiw ZL, RECORD
.endm

/* Adds or subtracts P at the n digits from X on, as `operation` is adc or sbc. */
.macro apply_modulus operation
        point_at_record_0
        ldd  COUNT, Y + WORDS
        clr  PL
1:      lsr  PL                         ; The carry waits here, since adiw changes C.
.irp byte, 0, 1, 2, 3
        ld   r0, X
        ldd  r1, Z + P_J + \byte
        \operation r0, r1
        st   X+, r0
.endr
        rol  PL
        adiw ZL, RECORD
        dec  COUNT
        brne 1b
.endm

function look_ahead, CALLEE_SAVED

phase set_up
        movw T4, r16                    ; Move m's address, since COUNT is its high byte.
        in   YL, SPL
        in   YH, SPH
        movw T0, YL
        sbiw YL, RECORDS
        mov  COUNT, r18
1:      sbiw YL, RECORD + DOUBLE    ; Each digit has a record, and two digits of A.
        dec  COUNT
        brne 1b
        set_stack_pointer YL, YH
        put  Y, OLD_SP, T0, T1
        put  Y, RESULT, r24, r25
        std  Y + WORDS, r18
        dec  r18
        std  Y + STEP, r18
        spread r22, X_J
        spread r20, Y_J
        spread T4, P_J
        movw XL, r14
        get  X, 0, ALL_T
        put  Y, RHO, ALL_T

phase diagonal
        point_at_record_0
        ldd  COUNT, Y + WORDS
1:      clear_sum
        add_product Z, X_J, Z, Y_J
        put  Z, D_J, LOW_T, HIGH_T
        adiw ZL, RECORD
        dec  COUNT
        brne 1b

phase set_up
        movw XL, ZL
        adiw XL, 1                      ; A begins where the records end.
        sbiw ZL, RECORD
        put  Y, LAST, ZL, ZH
        put  Y, CURRENT, ZL, ZH
        rcall clear_digits
        sbiw XL, DIGIT
        put  Y, A_LOW, XL, XH
        adiw XL, DIGIT
        rcall clear_digits
        sbiw XL, 3 * DIGIT
        put  Y, A_HIGH, XL, XH

; No z_j is known yet, so the first look-ahead sees only x y. Its one pairwise product goes into
; A at once, and the T flag tells the first update to leave it out.
phase look_ahead
        set
        rcall take_digit
        sbiw ZL, RECORD
        clear_sum
        rcall add_xy_pair
        put  X, 0, ALL_T
        take_from_sum Z, D_J, DOUBLE
        take_from_sum Z, RECORD+D_J, DOUBLE
        shift_signed_sum
        add_to_sum Z, RECORD+D_J, DOUBLE
        rjmp estimate

next_step:
        step_down A_LOW, DIGIT
        step_down A_HIGH, DIGIT
        step_down CURRENT, RECORD
        rcall take_digit
        brtc 1f
        movw XL, ZL                     ; Step n - 1 could not find this term: it needs z_(n-1).
        rcall find_top_term

; T := minus the two terms due at digit i + n - 2: those of step i - 1 and of step i.
1:      clear_sum
        ldd  r0, Y + STEP
        tst  r0
        breq 2f
        get  Y, CURRENT, XL, XH
        sbiw XL, RECORD
        rcall find_top_term
2:      brtc 3f
        get  Y, CURRENT, ZL, ZH         ; At step n - 2 this term is on the diagonal: just d_i.
        take_from_sum Z, D_J, DOUBLE
        clt
        rjmp 4f
3:      get  Y, CURRENT, XL, XH
        get  Y, LAST, ZL, ZH
        sbiw ZL, RECORD
        rcall add_term

; T := (A + the three terms) div B^(i+n-1).
4:      get  Y, A_HIGH, XL, XH
        complement ALL_T                ; The carry that this sets completes the negation.
        chain adc, adc, X, 0, DIGIT, ALL_T
        shift_signed_sum
        add_to_sum X, 0, WIDE
        get  Y, CURRENT, ZL, ZH
        take_from_sum Z, DUE_J, WIDE

; T := T * rho div B^2. Each factor is two digits and a ninth byte, which needs no multiplication:
; rho's is 1 or 2, and T's is -1, 0 or 1.
estimate:
phase estimate
        put  Y, AHEAD, ALL_T
        clear_sum
        add_product Y, AHEAD, Y, RHO
        shift_sum
        add_product Y, AHEAD, Y, RHO+DIGIT
        add_product Y, AHEAD+DIGIT, Y, RHO
        shift_sum
        add_product Y, AHEAD+DIGIT, Y, RHO+DIGIT
        ldd  COUNT, Y + RHO + DOUBLE
1:      add_to_sum Y, AHEAD, WIDE
        dec  COUNT
        brne 1b
        ldd  COUNT, Y + AHEAD + DOUBLE
        tst  COUNT
        breq 3f
        brmi 2f
        add_to_sum Y, RHO, DOUBLE
        rjmp 3f
2:      take_from_sum Y, RHO, DOUBLE

; The estimate is T8 * B + z_i. If T8 is not 0, then z_(i+1) was off by one. We leave that digit
; as it is, and correct A by P B^(i+1).
3:      get  Y, CURRENT, ZL, ZH
        put  Z, Z_J, HIGH_T
        put  Y, Z_J, HIGH_T
        tst  T8
        breq update
        get  Y, A_LOW, XL, XH
        adiw XL, DIGIT
        rcall correct

; Add the terms of step i, one digit of A at a time. T holds a term and the carry from the one
; before, so it is within 6 B^2 of zero.
update:
phase update
        clear_sum
        add_product Y, P_J, Y, Z_J
        get  Y, CURRENT, ZL, ZH
        put  Z, PZ_J, LOW_T, HIGH_T
        take_from_sum Z, D_J, DOUBLE
        put  Y, R_I, ALL_T
        clear_sum
        get  Y, A_LOW, XL, XH
        point_at_record_0
        ldd  COUNT, Y + STEP
        tst  COUNT
        brne lower_digit
        rjmp own_digit

lower_digit:
phase update.product
        brtc 1f
        cpi  COUNT, 1
        breq 2f
1:      rcall add_xy_pair
2:      add_to_sum Y, R_I, WIDE
        finish_digit adc
        dec  COUNT
        breq own_digit
        rjmp lower_digit

own_digit:
phase update
        take_from_sum Y, R_I, WIDE
        finish_digit adc
        complement ALL_T                ; From here on, adding to T subtracts from the true sum.
        ldd  COUNT, Y + WORDS
        ldd  r0, Y + STEP
        sub  COUNT, r0
        rjmp 1f

higher_digit:
phase update.reduction
        rcall add_pz_pair
        take_from_sum Y, R_I, WIDE
        complement LOW_T
        finish_digit sbc
1:      dec  COUNT
        breq 2f
        rjmp higher_digit

2:
phase update
        com  T0
        ld   T8, X
        add  T8, T0                     ; A's signed byte.
        st   X, T8
        ldd  COUNT, Y + STEP
        subi COUNT, 1
        brcs final_test
        std  Y + STEP, COUNT
        rjmp next_step

; A's signed byte is in T8. If that is 0, compare with P from the top byte down.
final_test:
phase final_test
        tst  T8
        brne 3f
        get  Y, LAST, ZL, ZH
        ldd  COUNT, Y + WORDS
1:
.irp byte, 3, 2, 1, 0
        ld   r0, -X
        ldd  r1, Z + P_J + \byte
        cp   r0, r1
        brne 2f
.endr
        sbiw ZL, RECORD
        dec  COUNT
        brne 1b
        rjmp 3f                         ; A = P, which only a composite P allows.
2:      brlo 4f
3:      get  Y, A_LOW, XL, XH
        rcall correct

4:
phase store
        get  Y, A_LOW, ZL, ZH
        get  Y, RESULT, XL, XH
        ldd  COUNT, Y + WORDS
1:      get  Z, 0, LOW_T
        put  X, 0, LOW_T
        adiw ZL, DIGIT
        dec  COUNT
        brne 1b
        get  Y, OLD_SP, ZL, ZH
        set_stack_pointer ZL, ZH

end_function look_ahead, CALLEE_SAVED

; Clears n digits at X, and moves past them.
clear_digits:
phase set_up
        ldd  COUNT, Y + WORDS
1:      put  X, 0, ZERO, ZERO, ZERO, ZERO
        dec  COUNT
        brne 1b
        ret

; Copies x_i, y_i and p_i from the record at Z to the variables.
take_digit:
phase look_ahead
.irp field, X_J, Y_J, P_J
        get  Z, \field, LOW_T
        put  Y, \field, LOW_T
.endr
        ret

; T := minus the term due at digit k + n - 1, for the record k at X, and also stored in its DUE_J.
find_top_term:
        get  Y, LAST, ZL, ZH
        clear_sum
        rcall add_term
        put  X, 0, ALL_T
        ret

; T += p_k z_j + d_k + p_j z_j, for the records k at X and j at Z. Leaves X at k's DUE_J.
add_term:
        adiw XL, P_J
        add_product X, 0, Z, Z_J
        add_to_sum X, 0, DOUBLE
        add_to_sum Z, PZ_J, DOUBLE
        ret

; Adds P to the n digits at X if T8 is negative, and otherwise subtracts it. What carries out
; would land above all that is kept of A.
correct:
phase correction
        sbrs T8, 7
        rjmp 2f
        apply_modulus adc
        ret
2:      apply_modulus sbc
        ret

; T += (p_i + p_j)(z_i + z_j), for the record j at Z.
add_pz_pair:
phase digit_sums
        add_digits P_J, Z_J
        rjmp multiply

; T += (x_i + x_j)(y_i + y_j), for the record j at Z.
add_xy_pair:
        add_digits X_J, Y_J

; T += FACTOR_F * FACTOR_B. Every digit multiplication passes through here.
multiply:
phase multiply
        add_f_times_b
        ret
