"""What a word is: the definition, the kernel that matches it, and tables of words and n-grams."""
