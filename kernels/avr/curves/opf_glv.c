/* z := k * point, on y^2 = x^3 + CURVE_B over an optimal prime field, with half the doublings

   uint8_t opf_glv(uint8_t *z, const uint8_t *k, const uint8_t *point);

   On this curve phi(x, y) = (beta x, y) multiplies a point by a fixed lambda. So write
   k = k1 + k2 lambda (mod ORDER), with k1 and k2 half as long as k, and find
   k1 * point + k2 * phi(point) in one pass. Their joint sparse form has the digits -1, 0
   and 1, chosen so that both are 0 in about half of the places. Those steps need no addition.

   Requires  k: N bytes. point: x then y, N bytes each. Least significant bytes come first.
   Ensures   Returns 0, with z as x then y, both below p. For bad operands z is zero, and it returns
             1 unless 0 < k < ORDER; otherwise 2, if x or y is p or more, or they are off the curve.
   Overlap   z overlaps neither operand.
   Timing    NOT constant-time: branches and addresses depend on k. Use it for public scalars.
   Source    Gallant, Lambert and Vanstone (2001); Solinas (2001) for the joint sparse form;
             Liu, Großschädl and Wong (2014), Section 2.2. They time scalars whose halves are
             positive and of typical weight. Ours takes any scalar, and decomposes it too. */
#include "variable_time.h"

/* k1 or k2, in two's complement. Each is below 2^(4N + 1) in size, so there is room to spare. */
#define HALF (N / 2 + 1)
typedef uint8_t half[HALF];

enum { IMAGE, DIFFERENCE, BASE, SUM, ENTRIES }; /* phi(P), P - phi(P), P and P + phi(P). */

/* A digit of k1 and one of k2, each -1, 0 or 1, as 3 d1 + d2. */
typedef int8_t digit_pair;

/* z := z + a * b (mod 256^n_z), for n_b <= n_z. Any bytes of z from n_a up must start as 0. */
FUNCTION void add_product(uint8_t *z, uint8_t n_z, const uint8_t *a, uint8_t n_a, const uint8_t *b,
                          uint8_t n_b)
{
    for (uint8_t j = 0; j < n_b; j++, z++, n_z--) {
        uint8_t carry = 0, i;
        for (i = 0; i < n_a && i < n_z; i++) {
            uint16_t sum = (uint16_t)a[i] * b[j] + z[i] + carry;
            z[i] = sum;
            carry = sum >> 8;
        }
        if (i < n_z)
            z[i] = carry;
    }
}

/* (k1, k2) -= c * v, for the c that brings them nearest to zero. The pairs for which
   k1 + k2 lambda = 0 (mod ORDER) form a lattice, and v is one of its two basis vectors.
   c = round(k * reciprocal / 256^(N + 1)), so nothing divides. `step` is -v. It and
   `reciprocal` lie in flash. */
FUNCTION void reduce_along(half halves[2], const number k, const uint8_t *reciprocal,
                           const uint8_t *step)
{
    uint8_t product[N + 1 + HALF] = {0}, factor[HALF + 1];
    add_product(product, sizeof product, k, N, memcpy_P(factor, reciprocal, HALF + 1), HALF + 1);
    uint8_t *c = product + N + 1;
    if (product[N] & 0x80)
        for (uint8_t i = 0; i < HALF && ++c[i] == 0; i++)
            ;
    add_product(halves[0], HALF, c, HALF, memcpy_P(factor, step, HALF), HALF);
    add_product(halves[1], HALF, c, HALF, memcpy_P(factor, step + HALF, HALF), HALF);
}

FUNCTION void decompose(half halves[2], const number k)
{
    memcpy(halves[0], k, HALF);
    memset(halves[1], 0, HALF);
    reduce_along(halves, k, RECIPROCAL_1, STEP_1);
    reduce_along(halves, k, RECIPROCAL_2, STEP_2);
}

/* The next digit of a, given the low bits of a and of the other number. An odd a takes the digit,
   1 or -1, that makes its next digit zero. But if the other's next digit is sure not to be zero
   and a = 3 or 5 (mod 8), it takes the opposite, so that two non-zero digits fall together. */
FUNCTION int8_t joint_digit(uint8_t a, uint8_t other)
{
    if (a % 2 == 0)
        return 0;
    int8_t digit = a % 4 == 1 ? 1 : -1;
    return (a % 8 == 3 || a % 8 == 5) && other % 4 == 2 ? -digit : digit;
}

/* a := (a - digit) / 2. Says whether anything is left. */
FUNCTION uint8_t remove_digit(half a, int8_t digit)
{
    if (digit < 0) /* For a digit of 1, the shift drops it. */
        for (uint8_t i = 0; i < HALF && ++a[i] == 0; i++)
            ;
    uint8_t above = a[HALF - 1] & 0x80, any = 0;
    for (uint8_t i = HALF; i--;) {
        uint8_t byte = a[i];
        any |= a[i] = above | byte >> 1;
        above = byte << 7;
    }
    return any;
}

/* The joint sparse form, lowest digits first. It works on negative numbers too. Returns the
   length, which is at most one more than that of the longer half. The last pair is not zero. */
FUNCTION uint8_t recode(digit_pair *digits, half halves[2])
{
    uint8_t length = 0, left;
    do {
        int8_t d1 = joint_digit(halves[0][0], halves[1][0]);
        int8_t d2 = joint_digit(halves[1][0], halves[0][0]);
        digits[length++] = 3 * d1 + d2;
        left = remove_digit(halves[0], d1) | remove_digit(halves[1], d2);
    } while (left);
    return length;
}

/* Entry 3 d1 + d2 - 1 of the table is d1 P + d2 phi(P) for the point P, already at BASE. */
FUNCTION void fill_table(affine_point table[ENTRIES])
{
    affine_point *image = &table[IMAGE], *difference = &table[DIFFERENCE];
    affine_point *base = &table[BASE], *sum = &table[SUM];
    const uint8_t *beta = fetch(difference->x, BETA); /* That entry is filled last. */
    field_mul(image->x, base->x, beta);
    field_copy(image->y, base->y);

    /* 1 + lambda = -lambda^2, so the sum is -phi(phi(P)), which takes no addition. */
    field_mul(sum->x, image->x, beta);
    field_negate(sum->y, base->y);

    jacobian_point negated_image;
    from_affine(&negated_image, image);
    field_copy(negated_image.Y, sum->y);
    point_add(&negated_image, &negated_image, base);
    to_affine(difference, &negated_image);
}

FUNCTION void read_table(affine_point *z, const affine_point table[ENTRIES], digit_pair pair)
{
    const affine_point *entry = &table[(pair < 0 ? -pair : pair) - 1];
    field_copy(z->x, entry->x);
    if (pair < 0)
        field_negate(z->y, entry->y);
    else
        field_copy(z->y, entry->y);
}

uint8_t opf_glv(uint8_t *z, const uint8_t *k, const uint8_t *point)
{
    affine_point table[ENTRIES];
    uint8_t status = verdict(z, 2 * N, is_valid_scalar(k), read_point(&table[BASE], point));
    if (status != OK)
        return status;
    fill_table(table);

    half halves[2];
    digit_pair digits[8 * HALF];
    decompose(halves, k);
    uint8_t i = recode(digits, halves) - 1;

    /* point_add fails if the sum is infinity, or plus or minus the term. Write each as the pair of
       integers that multiply P and phi(P). The sum's pair is even and not zero, and the term's has
       an odd member, so they are not equal as pairs. Nor can they differ by a lattice vector:
       (k1, k2) is barely over half as long as one, and the sums before it are shorter. */
    affine_point term;
    jacobian_point sum;
    read_table(&term, table, digits[i]);
    from_affine(&sum, &term);
    while (i--) {
        point_double(&sum, &sum);
        if (digits[i]) {
            read_table(&term, table, digits[i]);
            point_add(&sum, &sum, &term);
        }
    }
    to_affine(&term, &sum);
    write_point(z, &term);
    return OK;
}
