"""The fixed choices of questions, which the dashboard's pages offer too."""

from typing import Literal

Measure = Literal["tfidf", "tf", "df", "ridf"]
Unit = Literal["df", "tf"]
Direction = Literal["both", "rising", "falling"]
