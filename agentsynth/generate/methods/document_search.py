"""A tool that searches passages of documents. It runs in the sandbox, on Python 3.9 or later."""

import json
import math
import re
from pathlib import Path


def _terms(text: str) -> set[str]:
    return {word[:6] for word in re.findall(r"[\u3400-\u9fff]|[^\W\u3400-\u9fff]+", text.lower())}


def search_documents(query: str) -> list[str]:
    """Search the documents, and return the three passages that fit best."""
    passages = json.loads(Path("documents.json").read_text("utf-8"))
    shared = [_terms(query) & _terms(passage) for passage in passages]
    rarity = {
        term: math.log(1 + len(passages) / sum(term in each for each in shared))
        for term in set().union(*shared)
    }
    scores = [sum(rarity[term] for term in sorted(each)) for each in shared]
    best = sorted(range(len(passages)), key=lambda at: -scores[at])[:3]
    return [passages[at] for at in best if scores[at]]
