"""The mathematics, on gmpy2: numbers, primes, contracts and hard inputs."""
