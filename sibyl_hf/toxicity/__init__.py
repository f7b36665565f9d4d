"""Toxicity scoring that understands negation."""
