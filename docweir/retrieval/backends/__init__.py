"""The databases that can store a search index."""
