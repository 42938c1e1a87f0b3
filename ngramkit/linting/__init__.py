"""`correct --check` and `--fix`: the spelling of documents, with their markup left alone."""
