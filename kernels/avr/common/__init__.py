"""What several methods share: macros for rolled products, and the way a model names its steps."""
