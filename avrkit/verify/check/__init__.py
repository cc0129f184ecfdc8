"""Tests of a kernel, and a diagnosis when one fails."""
