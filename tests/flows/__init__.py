"""A package, so that `flows` is this folder in the tests, not the one in the project's root."""
