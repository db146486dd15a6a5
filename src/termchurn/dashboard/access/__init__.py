"""Who may ask, and how much a request may use."""
