"""Comparisons, test suites, attacks, plots and reports."""
