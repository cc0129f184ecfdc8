/* Key exchange on $curve, written by `avrkit export`.

   Each side makes a key pair and sends its public key. From its own private key and the other's
   public key, each then computes the same secret.

$formats

   What you must provide:
   - Random bytes that nobody can guess, fresh for each key pair. An AVR has no source of them.
     Arduino's random(), analogRead() and micros() are NOT such a source.
   - A key derivation, such as HKDF. Do not use the shared secret itself as a key.
   - Authentication. An exchange alone does not tell you who is at the other end.

   No branch or address in the kernels depends on a secret. They are here as assembly, so that
   this holds with any compiler. The code has had NO AUDIT, and has NO DEFENCE against power
   analysis or induced faults. It leaves secrets in the stack's memory.

$costs */
#ifndef ${NAME}_ARDUINO_H
#define ${NAME}_ARDUINO_H

#include <stdint.h>

#define ${NAME}_RANDOM_BYTES $n
#define ${NAME}_PRIVATE_KEY_BYTES $n
#define ${NAME}_PUBLIC_KEY_BYTES $public_bytes
#define ${NAME}_SHARED_SECRET_BYTES $n

#ifdef __cplusplus
extern "C" {
#endif

/* Makes a key pair. The private key is a copy of the random bytes, and may be the same buffer. So
   given a private key that you have kept, this finds its public key again.

   Returns 0. $key_pair_fails */
__attribute__((warn_unused_result))
uint8_t ${name}_key_pair(uint8_t public_key[$public_bytes], uint8_t private_key[$n],
    const uint8_t random_bytes[$n]);

/* Computes the shared secret, which may overwrite either key.

   Returns 0. Otherwise the secret is all zeros, and you must abandon the exchange:
$secret_fails */
__attribute__((warn_unused_result))
uint8_t ${name}_shared_secret(uint8_t secret[$n], const uint8_t private_key[$n],
    const uint8_t their_public_key[$public_bytes]);

#ifdef __cplusplus
}
#endif

#endif
