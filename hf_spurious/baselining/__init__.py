"""Trains two classifiers with and without each augmentation, and scores real held-out speakers."""
