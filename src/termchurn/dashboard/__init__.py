"""The dashboard and the HTTP API. Both only present what `Store` answers."""
