"""Keyword search, ranked by BM25.

The work is bounded by scoring candidates only: every memory that holds a rare word of the query, and for the common
words a sample of those that hold each and of those that hold them all.
"""

import math
from collections import Counter
from collections.abc import Sequence

from branchline.storage.database import Database, marks
from branchline.storage.memory.index import Subtree
from branchline.storage.memory.words import words_in

_SAMPLE = 200
# A word is counted up to here: beyond it, all words weigh about the same.
_COUNTED = 2_000
_QUERY_WORDS = 200
_RAREST_WORDS = 16
_FILLERS = "a an and are at be do does for how i in is it me my of on or the to what which who with"
_CHINESE_FILLERS = "的了吗呢我是"
_IN_SUBTREE = "FROM memory_words w WHERE w.word = ? AND w.lineage BETWEEN ? AND ?"


def best_matches(db: Database, scope: Sequence[Subtree], query: str, limit: int) -> list[tuple[int, float]]:
    """Versions and their scores, best first and then newest first."""
    asked = list(dict.fromkeys(words_in(query)))[:_QUERY_WORDS]
    fillers = {*words_in(_FILLERS), *_CHINESE_FILLERS}
    counts = {word: _count(db, scope, word) for word in [word for word in asked if word not in fillers] or asked}
    words = sorted((word for word in counts if counts[word]), key=counts.__getitem__)[:_RAREST_WORDS]
    sample = max(_SAMPLE, limit)
    common = [word for word in words if counts[word] > sample]
    found = set(_holding(db, scope, common, limit) if len(common) > 1 else [])
    for word in words:
        # Once better matches fill the result, a common word alone would not get into it.
        if word not in common or len(found) < limit:
            found.update(_holding(db, scope, [word], sample))
    total = sum(tree.total for tree in scope)
    weights = {word: math.log(1 + (max(total - counts[word], 0) + 0.5) / (counts[word] + 0.5)) for word in words}
    return sorted(_scores(db, list(found), weights), key=lambda match: (-match[1], -match[0]))[:limit]


def _count(db: Database, scope: Sequence[Subtree], word: str) -> int:
    sql = f"SELECT count(*) AS n FROM (SELECT 1 {_IN_SUBTREE} LIMIT ?) AS counted"
    return sum(db.rows(sql, word, *tree.lineages, _COUNTED)[0]["n"] for tree in scope)


def _holding(db: Database, scope: Sequence[Subtree], words: Sequence[str], limit: int) -> list[int]:
    """Memories that hold all the words, of which the first is the rarest."""
    also = " AND EXISTS (SELECT 1 FROM memory_words WHERE word = ? AND lineage = w.lineage AND version = w.version)"
    sql = f"SELECT w.version {_IN_SUBTREE}{also * (len(words) - 1)} ORDER BY w.lineage DESC, w.version DESC LIMIT ?"
    return [row["version"] for tree in scope for row in db.rows(sql, words[0], *tree.lineages, *words[1:], limit)]


def _scores(db: Database, versions: Sequence[int], weights: dict[str, float]) -> list[tuple[int, float]]:
    documents: dict[int, list[str]] = {}
    for start in range(0, len(versions), 5_000):
        batch = versions[start : start + 5_000]
        rows = db.rows(f"SELECT version, words FROM memory_index WHERE version IN ({marks(batch)})", *batch)
        documents |= {row["version"]: row["words"].split() for row in rows}
    average = sum(map(len, documents.values())) / (len(documents) or 1)
    scores = []
    for version, words in documents.items():
        damping = 1.2 * (0.25 + 0.75 * len(words) / average)
        hits = Counter(word for word in words if word in weights)
        scores.append((version, sum(weights[word] * n * 2.2 / (n + damping) for word, n in sorted(hits.items()))))
    return scores
