"""Gemini's generateContent and Files API, written from their documentation and the SDK's requests."""

import json
import re

from tests.support.server import Reply

KEY = "AIza-test-key-0123456789"
_HOST = "https://generativelanguage.googleapis.com"
_VIDEO_TYPES = {f"video/{name}" for name in "mp4 mpeg mpg mov avi x-flv webm wmv 3gpp".split()}  # noqa: SIM905
_GRANULARITY = 8 << 20


def failure(code, status, message, *details):
    return Reply({"error": {"code": code, "status": status, "message": message, "details": details}}, code)


def candidate(*parts, finish="STOP"):
    return Reply({"candidates": [{"content": {"role": "model", "parts": parts}, "finishReason": finish}]})


def _camel(pairs):
    return {re.sub(r"_(\w)", lambda found: found[1].upper(), name): value for name, value in pairs}


class GeminiMedia:
    """`answer` is text, a `Reply` or a function of the request. A file is PROCESSING for `polls` polls."""

    def __init__(self, server, answer="The answer."):
        self.server, self.answer = server, answer
        self.env = {"GOOGLE_GEMINI_BASE_URL": server.url, "GEMINI_API_KEY": KEY}
        self.polls, self.outcome = 0, "ACTIVE"
        self.files, self.uploads, self.requests = {}, [], []
        self.after_upload = lambda: None
        server["*"] = self._route

    def _route(self, seen):
        if "upload_id" in seen.params:
            return self._chunk(seen, self.uploads[int(seen.params["upload_id"])])
        if seen.headers.get("x-goog-api-key") != KEY:
            return failure(400, "INVALID_ARGUMENT", "API key not valid. Please pass a valid API key.")
        body = json.loads(seen.body or "{}", object_pairs_hook=_camel)
        if re.fullmatch(r"/upload/v1(beta)?/files", seen.path):
            return self._start(seen, body)
        path = re.sub(r"^/v1(beta)?/", "", seen.path)
        if re.fullmatch(r"models/gemini-[\w.-]+:generateContent", path):
            return self._generate(body)
        if path in self.files and seen.method == "DELETE":
            del self.files[path]
            return {}
        if path in self.files:
            self.polls -= 1
            return self._file(path)
        if path.startswith("files/"):
            return failure(403, "PERMISSION_DENIED", "You do not have permission, or it may not exist.")
        return failure(404, "NOT_FOUND", f"{path} is not found.")

    def _start(self, seen, body):
        told = {name: seen.headers.get(f"X-Goog-Upload-{name}") for name in ("Protocol", "Command")}
        name = body.get("file", {}).get("name") or f"files/upload{len(self.uploads)}"
        if told != {"Protocol": "resumable", "Command": "start"}:
            return failure(400, "INVALID_ARGUMENT", "Not the start of a resumable upload.")
        if not re.fullmatch(r"files/(?!-)[a-z0-9-]{1,40}(?<!-)", name):
            return failure(400, "INVALID_ARGUMENT", "Invalid file name.")
        size, mime = (seen.headers[f"X-Goog-Upload-Header-Content-{what}"] for what in ("Length", "Type"))
        self.uploads.append({"name": name, "size": int(size), "mime": mime, "data": b"", "told": body})
        url = f"{_HOST}/upload/v1beta/files?upload_id={len(self.uploads) - 1}&upload_protocol=resumable"
        return Reply(headers={"x-goog-upload-url": url, "x-goog-upload-status": "active"})

    def _chunk(self, seen, upload):
        final = "finalize" in seen.headers["X-Goog-Upload-Command"]
        if int(seen.headers["X-Goog-Upload-Offset"]) != len(upload["data"]):
            return failure(400, "INVALID_ARGUMENT", "Wrong offset.")
        upload["data"] += seen.body
        if len(upload["data"]) != upload["size"] if final else len(seen.body) % _GRANULARITY:
            return failure(400, "INVALID_ARGUMENT", "Wrong size.")
        if not final:
            return Reply(headers={"x-goog-upload-status": "active"})
        self.files[upload["name"]] = upload
        self.after_upload()
        return Reply({"file": self._file(upload["name"])}, headers={"x-goog-upload-status": "final"})

    def _file(self, name):
        state = "PROCESSING" if self.polls > 0 else self.outcome
        error = (
            {"error": {"code": 3, "message": "The file failed to be processed."}} if state == "FAILED" else {}
        )
        mime = self.files[name]["mime"]
        return {"name": name, "uri": f"{_HOST}/v1beta/{name}", "mimeType": mime, "state": state, **error}

    def _generate(self, body):
        self.requests.append(body)
        for data in (part["fileData"] for part in self.parts if "fileData" in part):
            if re.fullmatch(r"https://www\.youtube\.com/watch\?v=[\w-]{11}", data["fileUri"]):
                continue
            name = data["fileUri"].removeprefix(f"{_HOST}/v1beta/")
            if name not in self.files or self._file(name)["state"] != "ACTIVE":
                return failure(400, "FAILED_PRECONDITION", "The file is not in an ACTIVE state.")
            if data.get("mimeType") not in _VIDEO_TYPES:
                return failure(400, "INVALID_ARGUMENT", "Unsupported MIME type.")
        answer = self.answer(body) if callable(self.answer) else self.answer
        return answer if isinstance(answer, Reply) else candidate({"text": answer})

    @property
    def parts(self):
        """Those of the last request."""
        return self.requests[-1]["contents"][0]["parts"]
