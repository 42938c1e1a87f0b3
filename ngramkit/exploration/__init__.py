"""What else the counts can tell: a corpus's tail, next words, collocations and similar words."""
