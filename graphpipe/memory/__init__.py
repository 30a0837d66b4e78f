"""Collections from objects in memory, by the same rules as from Parquet."""
