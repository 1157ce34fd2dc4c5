"""The web pages and the HTTP API behind `nightcast serve`."""
