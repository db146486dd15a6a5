from termchurn.questions.compare.groups import by_group  # noqa: F401
