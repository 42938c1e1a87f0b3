"""What is particular to each language: its settings, and its list of words."""
