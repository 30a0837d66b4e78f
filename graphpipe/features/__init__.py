"""Node features, computed for a whole GraphBatch at once."""
