"""What the check says of this target alone: its convention, and its classic mistakes."""
