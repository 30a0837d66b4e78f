"""The package version, which every manifest records."""

__version__ = "0.1.0"
