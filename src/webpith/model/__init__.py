"""The values that pass between layers: plain data, with no I/O."""
