/* z := a * b, one row at a time, in plain C: what the compiler gives with no help.

   Requires  n = 4 * words, 1 <= words <= 16.
             a, b: any n-byte values, least significant byte first.
   Ensures   z is the whole 2n-byte product.
   Overlap   a may equal b; z overlaps neither.
   Timing    Branches and addresses depend on n and the pointers only. C cannot promise that:
             it is tested on the compiled code, so test it again if you change the compiler.
   Source    The schoolbook method; Seo and Kim (2014), Figure 1(a). */

#include <stdint.h>

void c_schoolbook(uint8_t *z, const uint8_t *a, const uint8_t *b, uint8_t words)
{
    const uint8_t n = 4 * words;

    for (uint8_t j = 0; j < n; j++)
        z[j] = 0;

    for (uint8_t i = 0; i < n; i++) {
        const uint8_t a_i = a[i];
        uint8_t carry = 0;
        for (uint8_t j = 0; j < n; j++) {
            /* At most 255 * 255 + 255 + 255 = 2^16 - 1. Without the cast the product would be
               a signed int, which has 16 bits here, and could overflow. */
            const uint16_t sum = (uint16_t)a_i * b[j] + z[i + j] + carry;
            z[i + j] = (uint8_t)sum;
            carry = sum >> 8;
        }
        z[i + n] = carry;
    }
}
