"""Values that every reader of word ids shares."""

# Among word ids, a break or a document's end. Words are numbered from 1.
BREAK = 0
