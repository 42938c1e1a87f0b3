"""Counts in, out and combined."""
