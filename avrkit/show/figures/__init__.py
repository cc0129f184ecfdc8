"""Pure functions from analyses to pictures. Each is described once, and drawn two ways."""
