"""The all-pairs driver on Spark.

A survey finds the work. Each bucket then writes its prepared blocks once, in stripes. A tile is a
stripe against others: its task reads them and writes under a fixed name, so a retry cannot repeat a
pair and a rerun can skip it. The driver holds an id and a key for each graph, and nothing more.
"""
