"""What figures are made of: scenes, axes, colours and labels."""
