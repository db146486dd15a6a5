from readers.conftest import save  # noqa: F401
