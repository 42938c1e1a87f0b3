"""`tune`: put errors into clean text, and fit the weights that undo them."""
