"""The only importer of Spark. It moves data, and runs the package's array functions in tasks."""
