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
#include "odd_digits.h"

/* Fills the table from its first entry, so that entry j is (2j + 1) * point.

   Scaling x by Z^2 and y by Z^3 maps this curve to another, where addition has the same formula.
   Scaling by the Z of 2P makes 2P affine there, so that the cheap point_add can step from each odd
   multiple to the next. */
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

/* z := d_i * point. */
FUNCTION void read_table(affine_point *z, const affine_point table[ENTRIES], const number odd,
                         uint8_t i)
{
    term_choice wanted = choose_term(odd, TERM_BITS * i, 1);
    *z = table[0];
    for (uint8_t j = 1; j < ENTRIES; j++)
        copy_if(is_zero_byte(j ^ wanted.entry), z, &table[j], sizeof *z);
    negate_if(wanted.is_negative, z);
}

uint8_t p192_window(uint8_t *z, const uint8_t *k, const uint8_t *point)
{
    affine_point table[ENTRIES], term;
    mask good_point = read_point(&table[0], point);
    number odd;
    negate_if(make_odd(odd, k), &table[0]);
    fill_table(table);

    /* Until the last addition, the sum is from 16 to about ORDER / 16 times P, so it is never
       plus or minus a term. In the last, the sum can equal the term, as it does for ORDER - 2. */
    jacobian_point sum;
    uint8_t i = ORDER_BITS / TERM_BITS - 1;
    read_table(&term, table, odd, i);
    from_affine(&sum, &term);
    while (i--) {
        for (uint8_t doubling = 0; doubling < TERM_BITS; doubling++)
            point_double(&sum, &sum);
        read_table(&term, table, odd, i);
        point_add(&sum, &sum, &term);
    }
    finish_sum(&term, &sum, &term);
    write_point(z, &term);
    return verdict(z, 2 * N, is_valid_scalar(k), good_point);
}
