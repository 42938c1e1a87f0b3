"""A model that answers questions about n-grams and sentences."""
