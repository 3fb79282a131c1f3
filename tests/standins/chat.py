"""An OpenAI-compatible chat endpoint, written from the API's documentation.

chat = Chat(serve(), key="sk-test-key")  # With no key it is a local server.
rt = runtime({"summaryModel": "openai/any-name"}, env=os.environ | chat.env)
chat.answer = "Text."  # Or a `Reply`, or a function from the request's JSON to either.
"""

import base64
import re

from tests.support.server import Reply


def failure(status, message, code=None, **headers):
    return Reply(
        {"error": {"message": message, "type": "invalid_request_error", "code": code}}, status, headers
    )


def completion(content, finish_reason="stop", **message):
    choice = {
        "index": 0,
        "finish_reason": finish_reason,
        "message": {"role": "assistant", "content": content},
    }
    choice["message"] |= message
    return Reply(
        {"id": "chatcmpl-1", "object": "chat.completion", "created": 1, "model": "m", "choices": [choice]}
    )


def _valid(part):
    if part.get("type") == "image_url":
        return re.match(r"data:image/(jpeg|png);base64,|https://", part["image_url"]["url"])
    return part.get("type") == "text" and isinstance(part.get("text"), str)


class Chat:
    def __init__(self, server, key=None, answer="The answer."):
        self.server, self.key, self.answer = server, key, answer
        self.url = f"{server.url}/v1"
        self.env = {"OPENAI_BASE_URL": self.url, **({"OPENAI_API_KEY": key} if key else {})}
        self.requests = []
        server["/v1/chat/completions"] = self._complete

    def _complete(self, seen):
        if self.key and seen.headers.get("Authorization") != f"Bearer {self.key}":
            return failure(401, "Incorrect API key provided.", "invalid_api_key")
        body = seen.json
        self.requests.append(body)
        if not body.get("model") or not body.get("messages"):
            return failure(400, "You must provide model and messages.")
        if unsupported := {"max_tokens", "temperature"} & body.keys():
            return failure(400, f"Unsupported parameter: {min(unsupported)}", "unsupported_parameter")
        if not all(map(_valid, self._parts())):
            return failure(400, "Invalid content part.")
        answer = self.answer(body) if callable(self.answer) else self.answer
        return answer if isinstance(answer, Reply) else completion(answer)

    def _parts(self):
        for message in self.requests[-1]["messages"]:
            content = message["content"]
            yield from [{"type": "text", "text": content}] if isinstance(content, str) else content

    @property
    def text(self):
        """All text of the last request."""
        return "\n".join(part["text"] for part in self._parts() if part["type"] == "text")

    @property
    def images(self):
        """The bytes of the last request's images."""
        urls = (part["image_url"]["url"] for part in self._parts() if part["type"] == "image_url")
        return [base64.b64decode(url.partition(",")[2]) for url in urls]
