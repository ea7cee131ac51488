"""The result of a check. Every output reads the `Report` and nothing else."""
