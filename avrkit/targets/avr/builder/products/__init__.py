"""Products and squares that many kernels share. They are under the MIT licence, kernels/LICENSE."""
