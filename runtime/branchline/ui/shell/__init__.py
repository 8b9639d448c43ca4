"""What every page has in the browser: its words, its preferences and the count on the inbox."""
