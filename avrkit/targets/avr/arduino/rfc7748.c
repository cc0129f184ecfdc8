/* RFC 7748's strings are in the kernel's own byte order, and its result may overlap its operands. */
#include <string.h>

#include "$library.h"

uint8_t $variable_base(uint8_t *z, const uint8_t *k, const uint8_t *u);

uint8_t ${name}_key_pair(uint8_t *public_key, uint8_t *private_key, const uint8_t *random_bytes)
{
    memmove(private_key, random_bytes, $n);
    memset(public_key, 0, $n);
    public_key[0] = 9; /* The generator. */
    return $variable_base(public_key, private_key, public_key);
}

uint8_t ${name}_shared_secret(uint8_t *secret, const uint8_t *private_key,
    const uint8_t *their_public_key)
{
    return $variable_base(secret, private_key, their_public_key);
}
