"""Importers: other formats to graphpipe's Parquet tables."""
