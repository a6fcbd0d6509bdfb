"""The search index: synchronizing a backend with a set of chunks, and querying it."""
