"""WCXB 1.0, the Web Content Extraction Benchmark by Murrough Foley (CC BY 4.0), and its word F1.

https://github.com/Murrough-Foley/web-content-extraction-benchmark
"""

import gzip
import json
import re
import zlib
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

FOLDS = 5
_WORD = re.compile(r"\w+")
_IMAGE = re.compile(r"!\[(?:[^\]\\]|\\.)*\]\([^)]*\)")
_TARGET = re.compile(r"\]\([^)\s]*(?: \"[^\"]*\")?\)")


@dataclass(frozen=True)
class Sample:
    name: str
    url: str
    kind: str
    truth: str
    path: Path

    @property
    def html(self) -> str:
        return gzip.decompress(self.path.read_bytes()).decode(errors="replace")

    @property
    def domain(self) -> str:
        return (urlsplit(self.url).hostname or self.name).removeprefix("www.")

    @property
    def site(self) -> int:
        """A number that all pages of a site share, its subdomains included."""
        labels = self.domain.split(".")
        country_suffix = len(labels) > 2 and len(labels[-1]) == 2 and len(labels[-2]) <= 3
        return zlib.crc32(".".join(labels[-3 if country_suffix else -2 :]).encode())

    @property
    def fold(self) -> int:
        return self.site % FOLDS


def _split(folder: Path) -> list[Sample]:
    samples = []
    for path in sorted(folder.glob("ground-truth/*.json")):
        record = json.loads(path.read_text(encoding="utf-8"))
        kind = record.get("_internal", {}).get("page_type", {}).get("primary", "article")
        truth = record["ground_truth"].get("main_content") or ""
        html = folder / "html" / f"{path.stem}.html.gz"
        samples.append(Sample(path.stem, record.get("url") or "", kind, truth, html))
    return samples


def development_pages(root: Path) -> list[Sample]:
    """The `dev` pages, less those that the public `test` folder also holds and all from its domains."""
    held_out = {sample.domain for sample in _split(root / "test")}
    samples = [sample for sample in _split(root / "dev") if sample.domain not in held_out]
    if not samples:
        raise SystemExit(f"No pages in {root / 'dev'}. Give the folder of a WCXB clone.")
    return samples


def words(text: str) -> list[str]:
    return _WORD.findall(text.lower())


def without_addresses(markdown: str) -> str:
    return _TARGET.sub("]", _IMAGE.sub("", markdown))


def word_f1(text: str, truth: str) -> float:
    found, wanted = Counter(words(text)), Counter(words(truth))
    total = found.total() + wanted.total()
    return 2 * (found & wanted).total() / total if total else 1.0
