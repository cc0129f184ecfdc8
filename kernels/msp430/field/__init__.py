"""Montgomery's products, for any odd modulus and for optimal prime fields."""
