"""What a kernel must do: contracts, primes, curves and hard inputs, on gmpy2."""
