"""A package, so that one JupyterLab serves all of these tests and stops after the last."""
