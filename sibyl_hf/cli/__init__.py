"""The `sibyl` command."""
