"""The fixed choices of queries. The CLI's help lists them, so this imports nothing heavy."""

from typing import Literal

Measure = Literal["tfidf", "tf", "df", "ridf"]
Unit = Literal["df", "tf"]
Direction = Literal["both", "rising", "falling"]
