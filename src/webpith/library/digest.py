"""A page's best runs as one short document for the ranker, and its excerpts as places in the page again."""

from bisect import bisect_right

from msgspec.structs import replace

from ..model.document import Document, Heading
from ..passages.excerpts import Excerpt
from .runs import Run


class Digest:
    """Each run stands under a heading of its own, so that no excerpt reaches from one into the next."""

    def __init__(self, runs: list[Run], kind: str) -> None:
        self._pieces: list[tuple[int, int, str, Run]] = []
        """Where a piece of the page starts here and in the page, its text, and its run."""
        text, headings = "", []
        for run in sorted(runs, key=lambda run: run.start):
            names = [*run.path, *filter(None, [run.entry, run.mark if kind == "github" else None])] or [""]
            headings += [Heading(level, name, len(text)) for level, name in enumerate(names, 1)]
            text += f"#\n\n{run.fence}\n" if run.fence else "#\n\n"
            for start, piece in filter(None, (run.header, (run.start, run.text))):
                self._pieces.append((len(text), start, piece, run))
                text += f"{piece}\n"
            text += "\n"
        self.document = Document(markdown=text, kind=kind, headings=headings)

    def run_at(self, offset: int) -> Run:
        return self._pieces[max(bisect_right(self._pieces, offset, key=lambda piece: piece[0]) - 1, 0)][3]

    def in_page(self, excerpts: list[Excerpt]) -> list[Excerpt]:
        """Only the page's own text is kept of each, with the page's offsets and headings."""
        found: dict[int, Excerpt] = {}
        for excerpt in excerpts:
            for here, there, text, run in self._pieces:
                low, high = max(excerpt.start - here, 0), min(excerpt.end - here, len(text))
                if low < high:
                    cut = excerpt.cut or bool(run.fence and not low) or (run.cut and high == len(text))
                    moved = replace(
                        excerpt, start=there + low, end=there + high, text=text[low:high], cut=cut
                    )
                    entry = run.entry if low or (run.entry or "") not in text.partition("\n")[0] else None
                    found[moved.start] = replace(moved, path=run.path, mark=run.mark, entry=entry)
        return list(found.values())
