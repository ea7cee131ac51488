"""Talking to the Hub. Nothing here knows of audio or labels."""
