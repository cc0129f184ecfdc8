"""What each register and each cell of memory holds, and where that came from."""
