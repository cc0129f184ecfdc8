/* SEC 1 writes a number's most significant byte first, and the kernels want it last. */
#include <string.h>

#include "$library.h"

#define N $n
#define UNCOMPRESSED 4 /* The first byte of a public key. */
#define BAD_POINT 2

uint8_t $fixed_base(uint8_t *z, const uint8_t *k);
uint8_t $variable_base(uint8_t *z, const uint8_t *k, const uint8_t *point);

static void reverse(uint8_t *to, const uint8_t *from)
{
    for (uint8_t i = 0; i < N; i++)
        to[i] = from[N - 1 - i];
}

uint8_t ${name}_key_pair(uint8_t *public_key, uint8_t *private_key, const uint8_t *random_bytes)
{
    uint8_t k[N], z[2 * N];
    reverse(k, random_bytes);
    reverse(private_key, k);
    uint8_t status = $fixed_base(z, k);
    public_key[0] = UNCOMPRESSED;
    reverse(public_key + 1, z);
    reverse(public_key + 1 + N, z + N);
    return status;
}

uint8_t ${name}_shared_secret(uint8_t *secret, const uint8_t *private_key,
    const uint8_t *their_public_key)
{
    if (their_public_key[0] != UNCOMPRESSED) { /* Any other form is shorter, or not in use. */
        memset(secret, 0, N);
        return BAD_POINT;
    }
    uint8_t k[N], point[2 * N], z[2 * N];
    reverse(k, private_key);
    reverse(point, their_public_key + 1);
    reverse(point + N, their_public_key + 1 + N);
    uint8_t status = $variable_base(z, k, point);
    reverse(secret, z);
    return status;
}
