"""From the columns of a source to rows with a class and a group."""
