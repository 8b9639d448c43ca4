"""The Memory page: browse, search and correct what flows remember."""
