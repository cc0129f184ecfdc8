"""What a run gives away about its secrets."""
