"""Which part of a document a fetch asks for: a slice, a section, the outline, matches or passages."""

from ..errors import Kind, WebpithError
from ..passages.sections import anchor_offset, named_sections, sections
from .budget import label
from .outline import show_outline
from .paging import show_slice
from .view import Painter, Source

_GLANCE = 4000  # Bytes of outline or text that go with "nothing matches".


def select(source: Source) -> Painter:
    """Does the work that no budget changes. Raises if the page has no such offset or section."""
    document, options = source.document, source.options
    if options.rev and options.rev != document.revision:
        source.notes.append(
            f"the page has changed since rev {label(options.rev, 20)}: offsets may have moved"
        )
    start, stop = _range(source)

    def overview(remark: str | None) -> Painter:
        without = f"{remark}; its start follows" if remark else "no headings to outline; the text follows"
        return lambda limit: (
            show_outline(source, limit, start, stop, remark)
            or show_slice(source, limit, start, stop, without)
        )

    if options.mode == "outline":
        return overview(None)
    # A call that reads on from a passage often repeats the query; then the offset is what it means.
    query = None if options.offset or source.is_answer else (options.query or "").strip()
    if options.query and options.offset and not source.is_answer:
        source.notes.append("read from the offset; leave it out to apply the query")
    if query or options.find:
        from .focus import show_matches, show_passages

        counts, matches = show_matches(source, start, stop) if options.find else (None, None)
        if query and options.find and not matches and counts:
            source.notes.append(counts)
        elif query and options.mode == "answer":
            source.notes.append("no model is set to answer, so these are the page's own words")
        paint = matches or (show_passages(source, query, start, stop) if query else None)
        nothing = overview(f'nothing matches "{label(query, 80)}"' if query else counts)
        return paint or (lambda limit: nothing(min(limit, _GLANCE)))
    if not (options.offset or options.section or source.is_answer):
        start = _fragment_start(source)
    return lambda limit: show_slice(source, limit, start, stop)


def _range(source: Source) -> tuple[int, int]:
    document, options = source.document, source.options
    total = len(document.markdown)
    if options.offset:
        if not 0 < options.offset < total:
            changed = (
                " It has changed since that call." if options.rev not in (None, document.revision) else ""
            )
            raise WebpithError(
                f"Offset {options.offset} is {'past the end' if options.offset > 0 else 'before the start'}: "
                f"the page has {total} characters.{changed} Give an offset from 0 to {max(total - 1, 0)}."
            )
        return options.offset, total
    if not options.section or source.is_answer:
        return 0, total
    if found := named_sections(document, options.section):
        first, *others = found
        if others:
            places = ", ".join(f"@{section.start}" for section in others[:5])
            source.notes.append(f"the first of {len(found)} such sections; others start at {places}")
        has_body = document.markdown[first.start : first.end].strip().count("\n") or not document.headings
        return first.start, first.end if has_body else total
    if (offset := anchor_offset(document, options.section.lstrip("#"))) is not None:
        return offset, total
    names = "; ".join(label(section.title, 50) for section in sections(document)[:12])
    advice = f"Its headings begin: {names}. Mode outline lists all." if names else "It has no headings."
    raise WebpithError(f'The page has no section "{label(options.section)}". {advice}', Kind.NOT_FOUND)


def _fragment_start(source: Source) -> int:
    fragment = source.target.partition("#")[2].partition(":~:")[0]
    if "" in source.document.anchors and not source.options.rev:  # The address names a moment, as with ?t=90.
        return source.document.anchors[""]
    # With offset 0 the caller asks for the start; a "#" that the document's own address keeps is no anchor.
    if (
        fragment[:1] in ("", "/", "!")
        or (source.options.offset == 0 and source.options.rev)
        or source.options.mode == "raw"
    ):
        return 0
    offset = anchor_offset(source.document, fragment)
    if (
        offset is None
        and "://" in source.document.url
        and source.document.kind in ("html", "markdown", "pdf")
    ):
        source.notes.append(f"no anchor #{label(fragment, 60)} in this text, so it is shown from the start")
    return offset if offset and offset < len(source.document.markdown) else 0
