"""Each section is a generator of rows, so a failure keeps the rows before it."""
