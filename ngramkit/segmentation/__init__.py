"""Finding the words in a string, and mending the spaces of running text."""
