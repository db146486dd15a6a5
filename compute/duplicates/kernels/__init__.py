"""The loops of the searches for duplicates and boilerplate."""
