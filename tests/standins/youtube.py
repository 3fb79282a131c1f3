"""YouTube's watch page, player API, captions and streams, written from what its clients send and read.

youtube = YouTube(Server())
url = youtube.add(captions={"pt": [(0, 2.5, "Olá")]}, automatic={"en": [...]}, file=path)
Then run webpith with `youtube.env`.
"""

import re
from html import escape

from tests.support.server import Reply
from tests.support.videos import stamp

API_KEY = "innertube-key"
BOT_CHECK = {"status": "LOGIN_REQUIRED", "reason": "Sign in to confirm you’re not a bot"}


class YouTube:
    """`refusal` is the player's status for every video. With `proof_needed` its captions are empty."""

    def __init__(self, server):
        self.server, self.videos = server, {}
        self.env = {"YOUTUBE_BASE_URL": server.url}
        self.refusal, self.proof_needed, self.streamed = None, False, 0
        server["/watch"] = self._watch
        server["/youtubei/v1/player"] = self._player
        server["/api/timedtext"] = server["/api/timedtext.vtt"] = self._timedtext
        server["/videoplayback"] = server["/videoplayback.mp4"] = self._playback

    def add(self, id="abcDEF12_-3", *, title="A talk", captions=None, automatic=None, file=None, **details):
        """Tracks map a language to (start, end, text) cues. `details` go into `videoDetails`."""
        tracks = {(name, ""): cues for name, cues in (captions or {}).items()}
        tracks |= {(name, "asr"): cues for name, cues in (automatic or {}).items()}
        length = max((cues[-1][1] for cues in tracks.values()), default=12)
        details = {
            "videoId": id,
            "title": title,
            "author": "A channel",
            "lengthSeconds": f"{length:.0f}",
        } | details
        self.videos[id] = {"tracks": tracks, "details": details, "file": file and file.read_bytes()}
        return f"https://www.youtube.com/watch?v={id}"

    def _watch(self, seen):
        """Also a plain HTML5 player, which is how yt-dlp reads a host that is not YouTube's."""
        id = seen.params["v"]
        video = self.videos.get(id)
        page = f'<script>ytcfg.set({{"INNERTUBE_API_KEY":"{API_KEY}"}})</script>'
        if video and video["file"]:
            tracks = "".join(
                f'<track kind="subtitles" srclang="{name}" src="/api/timedtext.vtt?v={id}&lang={name}">'
                for name, kind in video["tracks"]
                if not kind
            )
            page += (
                f'<title>{escape(video["details"]["title"])}</title><video src="/videoplayback.mp4?id={id}">'
            )
            page += f"{tracks}</video>"
        return f"<!doctype html><html>{page}<footer>About Press Copyright</footer>"

    def _player(self, seen):
        client = seen.json.get("context", {}).get("client", {}) if seen.method == "POST" else {}
        if (
            not (client.get("clientName") and client.get("clientVersion"))
            or seen.params.get("key", API_KEY) != API_KEY
        ):
            return Reply({"error": {"code": 400, "message": "Precondition check failed."}}, 400)
        video = self.videos.get(id := seen.json.get("videoId"))
        if self.refusal or not video:
            return {
                "playabilityStatus": self.refusal
                or {"status": "ERROR", "reason": "This video is unavailable"}
            }
        reply = {"playabilityStatus": {"status": "OK"}, "videoDetails": video["details"]}
        tracks = [
            {
                "baseUrl": f"https://www.youtube.com/api/timedtext?v={id}&lang={name}&kind={kind}&fmt=srv3"
                + "&exp=xpe" * self.proof_needed,
                "name": {"runs": [{"text": name}]},
                "languageCode": name,
                **({"kind": kind} if kind else {}),
            }
            for name, kind in video["tracks"]
        ]
        if tracks:
            reply["captions"] = {"playerCaptionsTracklistRenderer": {"captionTracks": tracks}}
        if video["file"]:
            url = f"https://rr1---sn-test.googlevideo.com/videoplayback?id={id}"
            reply["streamingData"] = {"formats": [{"itag": 18, "url": url}]}
        return reply

    def _timedtext(self, seen):
        params = seen.params
        cues = self.videos[params["v"]]["tracks"][params["lang"], params.get("kind", "")]
        if "exp" in params:
            return ""
        if seen.path.endswith(".vtt"):
            blocks = (f"{stamp(a, '.')} --> {stamp(b, '.')}\n{escape(text)}\n\n" for a, b, text in cues)
            return Reply("WEBVTT\n\n" + "".join(blocks), type="text/vtt")
        if params.get("fmt") == "srv3":
            rows = (
                f'<p t="{a * 1000:.0f}" d="{(b - a) * 1000:.0f}">{escape(text)}</p>' for a, b, text in cues
            )
            body = f'<timedtext format="3"><body>{"".join(rows)}</body></timedtext>'
        else:  # This format is escaped twice.
            rows = (f'<text start="{a}" dur="{b - a}">{escape(escape(text))}</text>' for a, b, text in cues)
            body = f"<transcript>{''.join(rows)}</transcript>"
        return Reply(f'<?xml version="1.0" encoding="utf-8" ?>{body}', type="text/xml; charset=UTF-8")

    def _playback(self, seen):
        data = self.videos[seen.params["id"]]["file"]
        if not (asked := re.fullmatch(r"bytes=(\d+)-(\d+)", seen.headers.get("Range", ""))):
            return Reply(status=403)
        start = int(asked[1])
        part = data[start : int(asked[2]) + 1]
        self.streamed += len(part)
        span = f"bytes {start}-{start + len(part) - 1}/{len(data)}"
        return Reply(part, 206, {"Content-Range": span}, "video/mp4")
