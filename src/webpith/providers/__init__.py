"""Vendors' wire formats. Nothing here does I/O: a provider yields requests and is sent the replies."""
