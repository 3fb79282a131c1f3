"""Exa in full: its search, contents and answer calls, and long research runs."""
