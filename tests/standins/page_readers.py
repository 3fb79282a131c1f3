"""Stand-ins for Jina Reader and Firecrawl's scrape, on one server."""

from tests.support.server import Reply, Server

KEY = "reader-standin-key-0123456789"


class PageReaders(Server):
    """`pages[url]` is (status, title, Markdown), as the target would answer the reader."""

    def __init__(self):
        super().__init__()
        self.pages = {}
        self.env = {"JINA_READER_BASE_URL": self.url, "FIRECRAWL_BASE_URL": self.url}
        self["/"], self["/v2/scrape"] = self._jina, self._firecrawl

    def _page(self, seen):
        return self.pages.get(seen.json["url"], (404, "Not found", "Not found"))

    def _jina(self, seen):
        if seen.headers.get("Authorization") not in (None, f"Bearer {KEY}"):
            return Reply({"data": None, "code": 401, "status": 40103, "message": "Invalid API key"}, 401)
        status, title, text = self._page(seen)
        if "application/json" not in seen.headers["Accept"]:
            return Reply(f"Title: {title}\n\nMarkdown Content:\n{text}", type="text/plain")
        warning = {"warning": f"Target URL returned error {status}: Refused"} if status >= 400 else {}
        return {"code": 200, "status": 20000, "data": {"title": title, "content": text, **warning}}

    def _firecrawl(self, seen):
        if seen.headers.get("Authorization") not in (None, f"Bearer {KEY}"):
            return Reply({"success": False, "error": "Unauthorized: Invalid token"}, 401)
        if not seen.json.keys() <= {"url", "formats", "onlyMainContent"}:
            return Reply({"success": False, "error": "Unrecognized key in body"}, 400)
        status, title, text = self._page(seen)
        return {
            "success": True,
            "data": {"markdown": text, "metadata": {"title": title, "statusCode": status}},
        }
