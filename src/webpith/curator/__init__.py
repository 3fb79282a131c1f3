"""The review page, on which a person chooses what the agent reads."""
