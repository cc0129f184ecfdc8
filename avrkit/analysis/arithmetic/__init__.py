"""Products, columns, carries and folds."""
