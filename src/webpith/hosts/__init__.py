"""Registering the server and the skill with an agent: a plan of steps, then the steps."""
