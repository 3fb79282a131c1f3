"""Splitting text into passages and ranking them for a question. No I/O."""
