from termchurn.questions.search.search import kwic  # noqa: F401
