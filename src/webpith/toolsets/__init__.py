"""Tools for models: webpith's own, and the sets that stand in for other systems."""
