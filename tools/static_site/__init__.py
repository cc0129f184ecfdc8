"""The course and the manual as web pages that need no network and no Python."""
