"""Repairs a corpus's conditions, and adds synthetic speech that keeps its lineage."""
