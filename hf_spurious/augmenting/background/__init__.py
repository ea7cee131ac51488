"""The repair: every class gets the same rooms, rate and band. docs/repair.md describes it."""
