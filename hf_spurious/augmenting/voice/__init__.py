"""Speaks each recording in the voice of a partner. docs/voice.md describes it."""
