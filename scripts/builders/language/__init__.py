"""Builds the built-in language model: sources, vocabulary, spelling, then the table of words."""
