"""The errors that graphpipe raises on purpose. Each message names the cause and the remedy."""


class GraphpipeError(Exception):
    """The root of them all; the command line prints these without a trace."""


class ConfigError(GraphpipeError, ValueError):
    """A setting or an argument is wrong."""


class InputError(GraphpipeError, ValueError):
    """The data cannot be used as it is."""


class OutputError(GraphpipeError):
    """A stored result cannot be read, or may not be replaced."""
