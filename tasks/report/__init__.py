"""The HTML report of a run, and the charts and templates that the web pages share with it."""
