"""The all-pairs driver that serves every kernel and distance."""
