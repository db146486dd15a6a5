"""Values that every reader of word ids shares."""

# Among word ids, a break or a document's end. Words are numbered from 1.
BREAK = 0
# What each word takes in the table that turns ids back into text.
CELL_BYTES = 16
