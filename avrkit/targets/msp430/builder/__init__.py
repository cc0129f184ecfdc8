"""The builder with which our generators write MSP430 assembly."""
