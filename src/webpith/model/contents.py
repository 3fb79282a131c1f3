"""Pages as a vendor's crawler has them."""

from typing import Any, Literal

from msgspec import Struct

from ..errors import Kind, WebpithError
from .search import Hit


class PageStatus(Struct, frozen=True, kw_only=True, omit_defaults=True):
    url: str
    """As it was asked for."""
    status: Literal["success", "error"]
    source: str | None = None
    """cached or crawled."""
    tag: str | None = None
    """The vendor's name for the failure."""
    http_status: int | None = None
    kind: Kind | None = None
    message: str = ""

    def error(self) -> WebpithError | None:
        return WebpithError(self.message, self.kind, status=self.http_status) if self.kind else None


class Contents(Struct, kw_only=True):
    results: list[Hit] = []
    """One for each status that is a success, in their order."""
    statuses: list[PageStatus] = []
    """One for each address."""
    cost: float | None = None
    notes: list[str] = []
    extra: dict[str, Any] = {}

    def by_url(self) -> dict[str, Hit]:
        """The results, under the addresses that were asked for."""
        served = (status.url for status in self.statuses if status.status == "success")
        return dict(zip(served, self.results, strict=True))
