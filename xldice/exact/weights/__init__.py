"""Distributions of one value or of several, the precision of their weights, and the cache."""
