"""Corpus files to blocks of valid UTF-8 text, the same on one machine and on Spark."""
