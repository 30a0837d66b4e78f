"""The GraphFrames route, for graphs that do not fit in a worker."""
