"""Daily closes from Yahoo Finance, through yfinance."""
