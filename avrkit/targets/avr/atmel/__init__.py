"""Atmel Studio's syntax (AVRASM2), translated to GNU's.

The two assemblers give different code for much of the same text. So avrkit itself expands Atmel's
macros, decides its conditions and computes its constants, and GNU's assembler gets only numbers
and labels. What cannot be translated exactly is refused.
"""
