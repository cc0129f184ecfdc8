/* z := k * point, on NIST's curve P-192, four bits at a time

   uint8_t p192_window(uint8_t *z, const uint8_t *k, const uint8_t *point);

   An odd k is a sum of odd digits d_i 16^i, with -15 <= d_i <= 15. No digit is zero, so every
   step is four doublings and one addition from a table. The digit must not choose an address, so
   each step reads the whole table and selects one entry with a mask.

   Requires  k: 24 bytes. point: x then y, 24 bytes each. Least significant bytes come first.
   Ensures   Returns 0, with z as x then y, both below p. For bad operands z is zero, and it returns
             1 unless 0 < k < ORDER; otherwise 2, if x or y is p or more, or they are off the curve.
   Overlap   z overlaps neither operand.
   Timing    Branches and addresses depend on the pointers only, for bad operands too.
   Source    Joye and Tunstall (2009) for digits that are never zero; Montgomery (1987) for many
             inversions at the cost of one. */
#include "jacobian.h"
#include "p192_inverse.h"

#define ENTRIES 8 /* Entry j is (2j + 1) * point. */

/* Fills the table from its first entry. Scaling x by Z^2 and y by Z^3 maps this curve to another,
   where addition has the same formula. Scaling by the Z of 2P makes 2P affine there, so that the
   cheap point_add can step from each odd multiple to the next. */
FUNCTION void fill_table(affine_point table[ENTRIES])
{
    jacobian_point twice, multiples[ENTRIES];
    from_affine(&twice, &table[0]);
    point_double(&twice, &twice);

    affine_point scaled, step;
    from_affine(&multiples[0], &table[0]);
    scale(&scaled, &multiples[0], twice.Z);
    from_affine(&multiples[0], &scaled);
    field_copy(step.x, twice.X);
    field_copy(step.y, twice.Y);

    /* products[j] is the product of the Z of multiples 0 to j. */
    element products[ENTRIES], inverse, s, t;
    fetch(products[0], ONE);
    for (uint8_t j = 1; j < ENTRIES; j++) {
        point_add(&multiples[j], &multiples[j - 1], &step);
        field_mul(products[j], products[j - 1], multiples[j].Z);
    }

    /* Back on our curve, each Z is twice.Z times as large. One inversion of the whole product
       gives every 1 / Z, from the last to the first. */
    field_mul(s, products[ENTRIES - 1], twice.Z);
    invert(inverse, s);
    for (uint8_t j = ENTRIES - 1; j; j--) {
        field_mul(s, inverse, products[j - 1]);
        scale(&table[j], &multiples[j], s);
        field_mul(t, inverse, multiples[j].Z);
        field_copy(inverse, t);
    }
}

/* z := (2 * nibble - 15) * point. */
FUNCTION void read_table(affine_point *z, const affine_point table[ENTRIES], uint8_t nibble)
{
    mask is_negative = ~bit_of(&nibble, 3);
    uint8_t wanted = (nibble ^ is_negative) % ENTRIES;
    *z = table[0];
    for (uint8_t j = 1; j < ENTRIES; j++)
        copy_if(is_zero_byte(j ^ wanted), z, &table[j], sizeof *z);
    negate_if(is_negative, z);
}

/* Nibble i of m = 2^191 + (k - 1) / 2. Then k = 2m - (2^192 - 1), whose digits are 2 m_i - 15. */
FUNCTION uint8_t nibble_of(const number k, uint8_t i)
{
    uint8_t nibble = 0;
    for (uint8_t bit = 4 * i + 4; bit > 4 * i; bit--)
        nibble = 2 * nibble + (bit == ORDER_BITS ? 1 : bit_of(k, bit) & 1);
    return nibble;
}

uint8_t p192_window(uint8_t *z, const uint8_t *k, const uint8_t *point)
{
    affine_point table[ENTRIES], term;
    mask good_point = read_point(&table[0], point);

    /* kP = (ORDER - k)(-P), and one of the two scalars is odd. */
    number odd;
    subtract_bytes(odd, fetch(odd, ORDER), k);
    copy_if(bit_of(k, 0), odd, k, N);
    negate_if(~bit_of(k, 0), &table[0]);
    fill_table(table);

    jacobian_point sum, twice;
    uint8_t i = ORDER_BITS / 4 - 1;
    read_table(&term, table, nibble_of(odd, i));
    from_affine(&sum, &term);
    while (i--) {
        for (uint8_t doubling = 0; doubling < 4; doubling++)
            point_double(&sum, &sum);
        read_table(&term, table, nibble_of(odd, i));
        point_add(&sum, &sum, &term);
    }

    /* Until the last addition, the sum is from 16 to about ORDER / 16 times P, so it is never
       plus or minus a term. In the last, the sum can equal the term, as it does for ORDER - 2.
       That gives Z = 0, and then twice the term is taken instead. */
    from_affine(&twice, &term);
    point_double(&twice, &twice);
    copy_if(field_is_zero(sum.Z), &sum, &twice, sizeof sum);

    element inverse;
    invert(inverse, sum.Z);
    scale(&term, &sum, inverse);
    write_point(z, &term);
    return verdict(z, 2 * N, is_valid_scalar(k), good_point);
}
