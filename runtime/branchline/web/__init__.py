"""What the app and the HTTP API share: which requests to refuse, and how to read the rest."""
