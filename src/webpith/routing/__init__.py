"""Running providers: choosing them, pacing them, falling back and fusing."""

from .router import answer, search

__all__ = ["answer", "search"]
