"""Web access for AI agents."""
