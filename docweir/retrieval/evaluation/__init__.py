"""Retrieval evaluation: how much of each question's evidence is retrieved, and why the rest is not."""
