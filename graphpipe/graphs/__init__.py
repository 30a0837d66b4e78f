"""The in-memory collection of graphs, and the one function that builds and checks it."""
