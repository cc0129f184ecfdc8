/* Numbers of N bytes, least significant first. Nothing here branches on a number, or uses one as
   an address. A `mask` is 0xff for yes and 0 for no. */
#ifndef CURVE_BYTES_H
#define CURVE_BYTES_H

#include <avr/pgmspace.h>
#include <string.h>

#include "parameters.h"

/* Each function keeps its own symbol, so that a profile can name it. And the compiler cannot see
   that a mask has only two values, which might lead it to branch. */
#define FUNCTION static __attribute__((noinline, noclone, unused))

/* For a piece that two kernels share, but that a profile should count as part of its caller. */
#define INLINE static inline __attribute__((always_inline))

typedef uint8_t mask;
typedef uint8_t number[N];

/* The status that a scalar multiplication returns. */
enum { OK, BAD_SCALAR, BAD_POINT };

/* The arrays of parameters.h, whose names are in capitals, lie in flash, and a pointer reads RAM.
   So each use first copies its constant into a buffer that is free just then. Returns the buffer. */
FUNCTION uint8_t *fetch(number buffer, const uint8_t *constant)
{
    return memcpy_P(buffer, constant, N);
}

/* z := a + b. Says whether that carried. z may be a or b. */
FUNCTION mask add_bytes(number z, const number a, const number b)
{
    uint8_t carry = 0;
    for (uint8_t i = 0; i < N; i++) {
        uint16_t sum = (uint16_t)a[i] + b[i] + carry;
        z[i] = sum;
        carry = sum >> 8;
    }
    return -carry;
}

/* z := a - b. Says whether that borrowed. z may be a or b. */
FUNCTION mask subtract_bytes(number z, const number a, const number b)
{
    uint8_t borrow = 0;
    for (uint8_t i = 0; i < N; i++) {
        uint16_t difference = (uint16_t)a[i] - b[i] - borrow;
        z[i] = difference;
        borrow = -(difference >> 8);
    }
    return -borrow;
}

FUNCTION mask is_below(const number a, const number b)
{
    number difference;
    return subtract_bytes(difference, a, b);
}

FUNCTION mask is_below_constant(const number a, const uint8_t *constant)
{
    number b;
    return subtract_bytes(b, a, fetch(b, constant));
}

FUNCTION mask is_zero_byte(uint8_t a)
{
    return ((uint16_t)a - 1) >> 8;
}

FUNCTION mask is_zero(const number a)
{
    uint8_t any = 0;
    for (uint8_t i = 0; i < N; i++)
        any |= a[i];
    return is_zero_byte(any);
}

/* Bit i of k. Only i, not k, affects branches and addresses. */
FUNCTION mask bit_of(const uint8_t *k, uint8_t i)
{
    return -((k[i / 8] >> i % 8) & 1);
}

/* Both of these read and write every byte, whatever the mask. */
FUNCTION void copy_if(mask wanted, void *to, const void *from, uint8_t n_bytes)
{
    uint8_t *z = to;
    const uint8_t *a = from;
    do {
        uint8_t old = *z;
        *z++ = old ^ ((old ^ *a++) & wanted);
    } while (--n_bytes);
}

FUNCTION void swap_if(mask wanted, void *first, void *second, uint8_t n_bytes)
{
    uint8_t *a = first, *b = second;
    do {
        uint8_t x = *a, y = *b, change = (x ^ y) & wanted;
        *a++ = x ^ change;
        *b++ = y ^ change;
    } while (--n_bytes);
}

FUNCTION mask is_valid_scalar(const number k)
{
    return ~is_zero(k) & is_below_constant(k, ORDER);
}

/* The status of a scalar multiplication. Unless it is OK, z is set to zero. */
FUNCTION uint8_t verdict(uint8_t *z, uint8_t n_bytes, mask good_scalar, mask good_point)
{
    while (n_bytes--)
        *z++ &= good_scalar & good_point;
    return (~good_scalar & BAD_SCALAR) | (good_scalar & ~good_point & BAD_POINT);
}

#endif
