"""An Arduino library for key exchange. library.py fills in the other files, which are templates."""
