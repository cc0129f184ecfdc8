"""ipywidgets wiring. Widgets compute nothing themselves."""
