"""Computing and caching embedding vectors."""
