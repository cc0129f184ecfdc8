"""A scene as SVG, PDF or plotly JSON."""
