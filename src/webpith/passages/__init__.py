"""Splitting text into passages and ranking them for a question. No I/O.

- `split.split(document)` gives sentences, rows and pieces of code.
- `terms.terms(text)` and `terms.query_terms(query)` give the terms to store in an index and to look up.
- `rank.rank(documents, query)` orders all passages; it alone loads numpy.
- `choose.choose(ranking, limit)` gives the best excerpts within `limit` bytes, repeats left out, and
  `choose.best_of(document, query, limit)` gives them as one string.
"""
