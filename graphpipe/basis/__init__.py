"""The stored results that a kernel or a distance builds on: its reference, and its last run."""
