/* Inversion modulo p in constant time, by the division steps of Bernstein and Yang (2019).

   It is Euclid's algorithm, working from the low end. From (delta, f, g) = (1/2, p, a), a step gives

       (1 - delta, g, (g - f) / 2)    if g is odd and delta > 0,
       (1 + delta, f, (g + f) / 2)    if g is odd otherwise,
       (1 + delta, f, g / 2)          if g is even.

   Neither f nor g ever exceeds p in size. After STEPS steps, g is 0 and f is 1 or -1, whatever a was:
   model.py has that bound.

   Seven steps depend only on the low seven bits of f and g. So a *batch* takes seven steps on single
   bytes, notes their effect as a matrix, and then applies that to the whole numbers. Nothing is
   halved there: after i steps they are F = f 2^i and G = g 2^i. The same matrices turn
   (d, e) = (0, 1) into numbers for which F = d a and G = e a (mod p). So 1 / a is d / 2^STEPS, or
   its negative. model.py does the same on plain integers. */
#ifndef CURVE_INVERSE_H
#define CURVE_INVERSE_H

#include "field.h"

#define BATCH 7

/* The bytes that d or e needs after i steps, with its sign. F and G need N more. */
#define LENGTH(i) (((i) + 9) / 8)

/* F has i zeros at its low end, and d grows as fast, so one row of bytes holds both. Another holds
   e and G. F starts GAP bytes up, and its bits above LENGTH(STEPS) bytes can affect no step.

       | d: LENGTH(i) bytes |  room  | F, from its byte i / 8 | */
#define GAP 3
#define ROW (GAP + LENGTH(STEPS) + 1)
_Static_assert(STEPS % BATCH == 0 && ROW <= 3 * N, "STEPS does not suit");

/* (x, y) becomes (u x + v y, q x + r y). */
typedef struct {
    int8_t u, v, q, r;
} matrix;

INLINE mask sign_of(uint8_t byte)
{
    return (int8_t)byte >> 7;
}

/* What a step does to a pair such as (f, g), but for the halving. */
INLINE void combine(uint8_t *x, uint8_t *y, mask is_positive, mask is_odd)
{
    *y += ((*x ^ is_positive) - is_positive) & is_odd;
    *x += *y & is_positive & is_odd;
}

/* One batch. eta is delta - 1/2, and its new value is returned.

   The matrix of seven steps has entries from -127 to 128, so we use its negative, which fits in
   bytes. That negates F, G, d and e together, which changes no later step. */
FUNCTION int16_t take_steps(matrix *m, int16_t eta, uint8_t f, uint8_t g)
{
    uint8_t u = -1, v = 0, q = 0, r = -1;
    for (uint8_t i = 0; i < BATCH; i++) {
        mask is_positive = ~sign_of(eta >> 8), is_odd = -(g & 1);
        eta = (eta ^ (int8_t)(is_positive & is_odd)) + 1;
        combine(&f, &g, is_positive, is_odd);
        combine(&u, &q, is_positive, is_odd);
        combine(&v, &r, is_positive, is_odd);
        g >>= 1;
        u <<= 1; /* In place of halving q and r. */
        v <<= 1;
    }
    *m = (matrix){u, v, q, r};
    return eta;
}

/* Applies m to two signed numbers of n_bytes each, which grow by a byte.

   Both |u| + |v| and |q| + |r| are at most 128. So with a carry from -128 to 127, a column's sum
   is from -128 * 256 to 128 * 256 - 1, which fits. */
FUNCTION void transform(uint8_t *x, uint8_t *y, uint8_t n_bytes, const matrix *m)
{
    x[n_bytes] = sign_of(x[n_bytes - 1]);
    y[n_bytes] = sign_of(y[n_bytes - 1]);
    const int8_t u = m->u, v = m->v, q = m->q, r = m->r;
    int16_t x_sum = 0, y_sum = 0;
    do {
        uint8_t a = *x, b = *y;
        x_sum = (x_sum >> 8) + u * a + v * b;
        *x++ = x_sum;
        y_sum = (y_sum >> 8) + q * a + r * b;
        *y++ = y_sum;
    } while (n_bytes--);
}

/* The seven bits from bit i, and one more above them. Only i affects branches and addresses. */
INLINE uint8_t bits_at(const uint8_t *x, uint16_t i)
{
    x += i / 8;
    return (uint16_t)(x[0] + 256U * x[1]) >> i % 8;
}

/* Takes all the steps, and leaves d in LENGTH(STEPS) bytes. Says whether f ends as -1. */
FUNCTION mask divide_down(uint8_t d[ROW], const element a)
{
    uint8_t e[ROW], *F = d + GAP, *G = e + GAP;
    fetch(F, PRIME);
    field_copy(G, a);
    make_canonical(G);
    d[0] = F[N] = G[N] = 0;
    e[0] = 1;
    int16_t eta = 0;
    for (uint16_t i = 0; i < STEPS; i += BATCH) {
        matrix m;
        eta = take_steps(&m, eta, bits_at(F, i), bits_at(G, i));
        uint8_t length = LENGTH(i), zeros = i / 8;
        uint8_t end = N + length < LENGTH(STEPS) ? N + length : LENGTH(STEPS);
        transform(F + zeros, G + zeros, end - zeros, &m);
        transform(d, e, length, &m);
    }
    return -((bits_at(F, STEPS) >> 1) & 1);
}

/* z := 1 / a, or 0 for 0, since then d stays 0. z may be a. */
FUNCTION void invert(element z, const element a)
{
    uint8_t d[3 * N];
    mask is_negative = divide_down(d, a);

    /* With a bias of 2^(24N - 1), d is three unsigned numbers of N bytes. Each is multiplied by its
       weight, which also divides by 2^STEPS and restores the field's form. */
    memset(d + LENGTH(STEPS), sign_of(d[LENGTH(STEPS) - 1]), sizeof d - LENGTH(STEPS));
    d[sizeof d - 1] ^= 0x80;
    element s, t;
    fetch(z, MINUS_BIAS);
    for (uint8_t at = 0; at < sizeof d; at += N) {
        field_mul(t, d + at, fetch(s, WEIGHTS + at));
        field_add(s, z, t);
        field_copy(z, s);
    }
    field_negate(s, z);
    copy_if(is_negative, z, s, N);
}

#endif
