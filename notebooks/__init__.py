"""The course. Installed as `avrkit.notebooks`, from which `avrkit lab` copies it."""
