"""What the exports of every processor share."""
