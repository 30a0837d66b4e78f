"""The formats that `graphpipe import` knows, in the order that it tries them."""

from graphpipe.formats import tudataset

FORMATS = [tudataset.FORMAT]
