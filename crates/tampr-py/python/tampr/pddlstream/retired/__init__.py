"""Older entry points that programs still import."""
