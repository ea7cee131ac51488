"""What a reader should know, and what does not change the verdict."""
