"""The four published systems, measured. `make reproductions` writes docs/reproductions.md."""
