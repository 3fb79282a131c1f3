"""Settings and keys: one schema, one loader, one key lookup."""
