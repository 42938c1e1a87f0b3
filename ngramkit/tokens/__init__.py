"""What a word is: the definition, the kernel that matches it, and the numbering of words."""
