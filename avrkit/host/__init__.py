"""This computer's tools and folders.

Only the standard library is used here, because `./run` needs it before anything is installed.
"""
