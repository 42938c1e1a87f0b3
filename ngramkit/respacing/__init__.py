"""Mend the spaces of running text, and the line breaks of text from PDFs."""
