"""The public figures. Each checks its arguments, runs an analysis and draws it."""
