"""The builder with which Python generators write kernels, one visible instruction a call."""
