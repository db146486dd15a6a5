"""How each column appears in a table."""

from typing import NamedTuple


class Column(NamedTuple):
    label: str
    kind: str
    """A branch of `cell` in templates/parts.html."""
    hint: str = ""


COLUMNS = {
    "ngram": Column("Phrase", "term"),
    "word": Column("Word", "term"),
    "tag": Column("Tag", "term"),
    "term": Column("Term", "term"),
    "form": Column("Form", "term"),
    "text": Column("Passage", "passage"),
    "n": Column("Length", "number", "Length in tokens"),
    "tf": Column("Count", "count", "Occurrences (tf)"),
    "df": Column("Documents", "number", "Documents that hold it (df)"),
    "idf": Column("idf", "number", "The higher, the fewer documents hold it"),
    "tfidf": Column("tf·idf", "score", "High for what is frequent in few documents"),
    "ridf": Column("Residual idf", "number", "High for what clusters in fewer documents than chance would give"),
    "entropy": Column("Entropy", "number", "Variety of its neighbours, in bits"),
    "left_entropy": Column("Left entropy", "number", "Variety of what comes before it, in bits"),
    "right_entropy": Column("Right entropy", "number", "Variety of what comes after it, in bits"),
    "score": Column("Score", "score"),
    "weight": Column("Weight", "number", "How much the word should count in the query"),
    "keep": Column("Kept", "switch"),
    "count": Column("Count", "count"),
    "other_count": Column("Others", "count"),
    "old_count": Column("Old", "count"),
    "new_count": Column("New", "count"),
    "log_likelihood": Column("Log-likelihood", "score", "The strength of the evidence"),
    "log_ratio": Column("Log ratio", "trend", "The size of the difference: each 1 is a doubling"),
    "added": Column("Added", "number", "In the documents that were added"),
    "old_rate": Column("Old rate", "score"),
    "new_rate": Column("New rate", "score"),
    "pattern": Column("Phrase", "text"),
    "bucket": Column("Value", "text"),
    "expected": Column("Expected", "number", "The count that chance would give"),
    "logdice": Column("logDice", "number", "How typical the pair is, whatever the corpus's size. At most 14"),
    "mi": Column("MI", "number", "Mutual information, which favours rare pairs"),
    "t": Column("t-score", "number", "Favours frequent pairs"),
    "similarity": Column("Similarity", "score", "How alike the neighbours of the two words are, from 0 to 1"),
    "shared": Column("Shared contexts", "contexts", "Those that add most. The _ stands for either word"),
    "kind": Column("Kind", "text"),
    "examples": Column("Examples", "documents"),
    "per_million": Column("Per million", "score", "Occurrences per million tokens"),
    "stage": Column("Stage", "text"),
    "seconds": Column("Seconds", "number"),
    "id": Column("Example", "document", "The first document that has it"),
    "path": Column("File", "text"),
    "line": Column("Line", "number"),
    "reason": Column("Reason", "text"),
}
