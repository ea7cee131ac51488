"""Folds and tests in which the speaker is the unit of evidence. Arrays in, numbers out."""
