"""Verified training data for tool-using agents."""
