"""The methods of Blümel, Laue and Huss (2005), which trade multiplications for additions."""
