/* z := k * G, where G is the generator of NIST's curve P-192 or P-256

   uint8_t p192_public_key(uint8_t *z, const uint8_t *k);
   uint8_t p256_public_key(uint8_t *z, const uint8_t *k);

   G is known beforehand, so most of the doublings are done when the kernel is built. Write the
   powers of two that make up k (odd_digits.h) in 16 rows of STRIDE columns. A *comb* takes one
   power from each of four rows, and its table in flash has their sums, times G, for column 0. So a
   column costs one doubling, and an addition for each of the four combs. For P-256:

       column     15   ...    1     0
       comb 0   2^15         2^1   2^0      and the same times 2^16, 2^32 and 2^48
       ...
       comb 3   2^207       2^193  2^192    and the same times 2^16, 2^32 and 2^48

   Requires  k: N bytes, least significant first.
   Ensures   Returns 0, with z as x then y, both below p. Unless 0 < k < ORDER, z is zero and it
             returns 1.
   Overlap   z does not overlap k.
   Timing    Branches and addresses depend on the pointers only, for a bad k too. Each look-up
             reads all of its comb's table.
   Source    Lim and Lee (1994) for combs; Hamburg (2012) for combs with signs. */
#include "odd_digits.h"

#define STRIDE (8 * N / (COMBS * TERM_BITS))

/* z := a term. A comb's table has byte 0 of each of its entries, then byte 1 of each, and so on. */
FUNCTION void read_comb(affine_point *z, const number odd, uint8_t comb, uint8_t column)
{
    term_choice wanted = choose_term(odd, comb * TERM_BITS * STRIDE + column, STRIDE);
    mask is_wanted[ENTRIES];
    for (uint8_t j = 0; j < ENTRIES; j++)
        is_wanted[j] = is_zero_byte(j ^ wanted.entry);

    const uint8_t *from = COMB_TABLES + comb * ENTRIES * sizeof *z;
    for (uint8_t i = 0; i < sizeof *z; i++) {
        uint8_t byte = 0;
        for (uint8_t j = 0; j < ENTRIES; j++)
            byte |= pgm_read_byte(from++) & is_wanted[j];
        ((uint8_t *)z)[i] = byte;
    }
    negate_if(wanted.is_negative, z);
}

uint8_t KERNEL(uint8_t *z, const uint8_t *k)
{
    number odd;
    mask is_negated = make_odd(odd, k);

    /* point_add fails if the sum, the sum plus the term or the sum less the term is at infinity.
       Each of those is G times a sum of different powers of two with signs, which is never 0. Nor
       is it as large as ORDER until the very last term: before column 0 it is below 2^(8N - 1), and
       in that column it lacks the power 2^(8N - STRIDE), which is more than 2^(8N) - ORDER.
       finish_sum deals with the last term. */
    affine_point term;
    jacobian_point sum;
    for (uint8_t column = STRIDE; column--;) {
        for (uint8_t comb = 0; comb < COMBS; comb++) {
            read_comb(&term, odd, comb, column);
            if (column == STRIDE - 1 && comb == 0)
                from_affine(&sum, &term);
            else
                point_add(&sum, &sum, &term);
        }
        if (column)
            point_double(&sum, &sum);
    }
    finish_sum(&term, &sum, &term);
    negate_if(is_negated, &term);
    write_point(z, &term);
    return verdict(z, 2 * N, is_valid_scalar(k), 0xff);
}
