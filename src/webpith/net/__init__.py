"""The one HTTP client, and the address guard that stands between it and the network."""
