"""The noisy channel: the language model for what was meant, and an error model for what was typed."""
