"""Renders results as text, JSON, markdown, SARIF, CSV and HTML. Nothing here decides a verdict."""
