"""What the explorer runs, and how it answers its form. show/widgets/ has what the browser does."""
