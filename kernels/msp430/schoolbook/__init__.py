"""The schoolbook method, by rows."""
