"""Weighted terms as a search engine's query. No character of a term is read as an operator."""

import json
import re

BOOST_DECIMALS = 3


def lucene(terms: dict[str, float], field: str | None) -> str:
    """A query string for Lucene's classic parser, and for those that follow it, as Solr's and tantivy's do."""
    prefix = re.sub(r"[^\w.]", r"\\\g<0>", field) + ":" if field else ""
    return " ".join(f"{prefix}{_literal(term)}^{_boost(weight)}" for term, weight in terms.items())


def _literal(term: str) -> str:
    """Parsers differ on which signs a backslash defuses, but agree within quotes. AND, OR, NOT and TO are signs too."""
    if term.isalnum() and not term.isupper():
        return term
    return '"' + re.sub(r'["\\]', r"\\\g<0>", term) + '"'


def elasticsearch(terms: dict[str, float], field: str | None) -> str:
    """The body of a search. A token such as long-term is several to the engine, and so must be a phrase there."""
    clauses = [
        {"match" if term.isalnum() else "match_phrase": {field or "text": {"query": term, "boost": _boost(weight)}}}
        for term, weight in terms.items()
    ]
    # With no clause, a bool query would match every document.
    return json.dumps({"query": {"bool": {"should": clauses}} if clauses else {"match_none": {}}}, ensure_ascii=False)


def _boost(weight: float) -> float:
    return max(round(weight, BOOST_DECIMALS), 10**-BOOST_DECIMALS)


WRITERS = {"lucene": lucene, "elasticsearch": elasticsearch}
