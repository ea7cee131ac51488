"""A data set's non-speech and policy for its card, with no label and no verdict."""
