"""Spelling in four steps: `candidates` for each word, their `features`, a learned score (`network`), and a `choice`."""
