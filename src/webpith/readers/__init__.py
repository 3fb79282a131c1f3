"""Readers turn bytes into a `Document`. They do no I/O, so they can run in worker processes."""
