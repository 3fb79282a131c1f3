"""Results as text for a model, within a budget. Every face shows the same text."""
