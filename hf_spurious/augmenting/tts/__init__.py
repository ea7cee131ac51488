"""New texts from a fine-tuned language model, spoken in the voices of their class."""
