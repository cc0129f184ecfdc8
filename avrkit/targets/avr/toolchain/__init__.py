"""From source to a program: avr-gcc, and its errors in plain words."""
