"""One module a peer, each with `forecast(case)`. They run in `.venv-peers`, never beside the product."""
