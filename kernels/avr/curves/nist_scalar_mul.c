/* z := k * point, on NIST's curve P-192 or P-256

   uint8_t p192_scalar_mul(uint8_t *z, const uint8_t *k, const uint8_t *point);
   uint8_t p256_scalar_mul(uint8_t *z, const uint8_t *k, const uint8_t *point);

   A ladder, which does the same work for every bit of k. With P the point, and j the bits of k read
   so far, it keeps Q = jP and R = -(j + 1)P. Then P + Q + R = 0, so the three lie on one line,
   whose slope takes only additions to update. They share one Jacobian Z, which is never computed:
   at the end, it is recovered from the coordinates of P. A bit costs 8 multiplications and 3
   squarings.

   Requires  k: N bytes. point: x then y, N bytes each. Least significant bytes come first.
   Ensures   Returns 0, with z as x then y, both below p. For bad operands z is zero, and it returns
             1 unless 0 < k < ORDER; otherwise 2, if x or y is p or more, or they are off the curve.
   Overlap   z overlaps neither operand.
   Timing    Branches and addresses depend on the pointers only, for bad operands too.
   Source    The step is Hamburg's (2020), "Faster Montgomery and double-add ladders for short
             Weierstrass curves". The handling of k = 1, k = -1 and x = 0 is our own. */
#include "inverse.h"
#include "weierstrass.h"

/* A point (x, y) that shares its Z with others, as X = (x - x_P) Z^2 and Y = 2y Z^3. */
typedef struct {
    element X, Y;
} co_z_point;

typedef struct {
    co_z_point Q, R;
    element M; /* Twice the slope of the line, times Z. */
    element gap; /* X_R - X_Q, or its negative. */
} ladder;

/* Q := P and R := -2P, with Z = 2y. Their line is the tangent at P. */
FUNCTION void start_ladder(ladder *state, const affine_point *base)
{
    element m, s, t, u;
    field_sqr(s, base->x);
    field_sub(t, s, fetch(u, ONE));
    field_add(s, t, t);
    field_add(m, s, t);         /* 3 x^2 - 3 */
    field_add(state->M, m, m);
    field_add(s, base->y, base->y);
    field_sqr(t, s);            /* Z^2 */
    field_sqr(state->Q.Y, t);
    memset(state->Q.X, 0, N);

    /* The x of three points on a line sum to the square of its slope. */
    field_mul(s, t, base->x);
    field_add(t, s, s);
    field_add(u, t, s);
    field_sqr(s, m);
    field_sub(state->R.X, s, u);
    field_mul(s, state->M, state->R.X);
    field_add(state->R.Y, state->Q.Y, s);
    field_copy(state->gap, state->R.X);
}

/* (Q, R) := (Q - R, 2R), which multiplies Z by (X_Q - X_R) Y_R. So it fails only if Q = R. */
FUNCTION void ladder_step(ladder *state)
{
    element XQ, XR, YQ_YR, YR_YR, J, s, t;
    co_z_point *Q = &state->Q, *R = &state->R;
    field_sqr(s, state->gap);
    field_mul(XQ, Q->X, s);
    field_mul(XR, R->X, s);
    field_mul(YQ_YR, Q->Y, R->Y);
    field_sqr(YR_YR, R->Y);
    field_sub(J, XR, YQ_YR);
    field_add(s, J, XR);
    field_sub(state->M, s, YR_YR);

    field_mul(Q->X, YR_YR, YQ_YR);
    field_mul(s, XR, J);
    field_mul(t, XQ, YR_YR);
    field_add(R->X, s, t);
    field_sub(state->gap, R->X, Q->X);

    field_sqr(s, J);
    field_sub(t, state->gap, s);
    field_mul(Q->Y, t, YR_YR);
    field_mul(s, state->M, state->gap);
    field_add(R->Y, s, Q->Y);
}

typedef struct {
    element numerator, denominator;
} fraction;

/* z := 1 / Z. The line gives Y_P = 2y Z^3, and two more multiples of powers of Z:

       u1 = M^2 - 4 (X_Q + X_R)   = 12 x Z^2,         so  1 / Z = y u1 / (6x Y_P);
       u2 = 2 X_Q X_R + M Y_P     = 6 (x^2 - 1) Z^4,  so  1 / Z = -3 Y_P / (y u2)  if x = 0.

   Both curves have points with x = 0, and P-192 has x = -1 too, so neither formula works for all.
   No point has y = 0, since the number of points is odd. */
FUNCTION void recover_inverse_z(fraction *z, const ladder *state, const affine_point *base)
{
    fraction rare;
    element YP, s, t, u;
    field_mul(s, state->M, state->Q.X);
    field_sub(YP, state->Q.Y, s);

    field_add(s, state->Q.X, state->R.X);
    field_add(t, s, s);
    field_add(s, t, t);
    field_sqr(t, state->M);
    field_sub(u, t, s);         /* u1 */
    field_mul(z->numerator, base->y, u);
    field_mul(s, base->x, fetch(t, SIX));
    field_mul(z->denominator, s, YP);

    field_mul(s, state->Q.X, state->R.X);
    field_add(t, s, s);
    field_mul(s, state->M, YP);
    field_add(u, t, s);         /* u2 */
    field_mul(rare.numerator, YP, fetch(t, CURVE_A));
    field_mul(rare.denominator, base->y, u);

    copy_if(field_is_zero(base->x), z, &rare, sizeof rare);
}

/* z := Q. */
FUNCTION void finish_ladder(affine_point *z, const ladder *state, const affine_point *base)
{
    fraction found;
    recover_inverse_z(&found, state, base);
    element inverse;
    uint8_t *s = found.numerator, *t = found.denominator;
    invert(t, t);
    field_mul(inverse, s, t);
    field_sqr(s, inverse);
    field_mul(t, state->Q.X, s);
    field_add(z->x, t, base->x);
    field_mul(t, s, inverse);
    field_mul(s, t, fetch(inverse, ONE_HALF));
    field_mul(z->y, state->Q.Y, s);
}

/* The ladder cannot start from infinity, so the scalar's leading 1 must be at a fixed place. Of
   k + ORDER and k + 2 ORDER, this takes the first to reach 2^(8N), and gives the bits below that. */
FUNCTION void pad_scalar(number padded, const number k)
{
    number order, again;
    mask is_long = add_bytes(padded, k, fetch(order, ORDER));
    add_bytes(again, padded, order);
    copy_if(~is_long, padded, again, N);
}

uint8_t KERNEL(uint8_t *z, const uint8_t *k, const uint8_t *point)
{
    affine_point base, product;
    mask good_point = read_point(&base, point);

    /* A step fails if Q = R, that is if j = (ORDER - 1) / 2. Once padded, only k = 1, -1 and -2
       reach that j. Since kP = (ORDER - k)(-P), take the smaller of the two scalars. That leaves
       only 1, whose result is replaced by the point itself at the end. */
    number smaller, padded;
    subtract_bytes(smaller, fetch(smaller, ORDER), k);
    mask is_small = is_below(k, smaller);
    copy_if(is_small, smaller, k, N);
    negate_if(~is_small, &base);
    pad_scalar(padded, smaller);

    /* A step takes j to 2j + 1. With Q and R swapped, it takes j to 2j. */
    ladder state;
    start_ladder(&state, &base);
    mask swapped = 0;
    for (uint16_t i = ORDER_BITS; i--;) {
        mask is_even = ~bit_of(padded, i);
        swap_if(is_even ^ swapped, &state.Q, &state.R, sizeof(co_z_point));
        swapped = is_even;
        ladder_step(&state);
    }
    swap_if(swapped, &state.Q, &state.R, sizeof(co_z_point));
    finish_ladder(&product, &state, &base);

    const number two = {2};
    copy_if(is_below(smaller, two), &product, &base, sizeof product);
    write_point(z, &product);
    return verdict(z, 2 * N, is_valid_scalar(k), good_point);
}
