"""Community search: given a few nodes and some attributes, find their community."""
