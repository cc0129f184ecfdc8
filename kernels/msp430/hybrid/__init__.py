"""The hybrid method: columns of blocks, and rows within a block."""
