"""Benchmarks of the page reader, and the training of its model."""
