"""The pages. Each module has a router, and the templates have the markup."""
