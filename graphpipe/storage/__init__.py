"""All reading and writing of Parquet: input tables, manifests, publishing and stored results."""
