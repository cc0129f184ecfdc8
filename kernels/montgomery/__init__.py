"""Montgomery multiplication, for any odd modulus."""
