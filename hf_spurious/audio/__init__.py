"""Decoding, and plain functions on samples."""
