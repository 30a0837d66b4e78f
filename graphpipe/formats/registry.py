"""The formats that `graphpipe import` knows, in the order that it tries them."""

from graphpipe.formats import edge_list, ego, linqs, tudataset

FORMATS = [tudataset.FORMAT, linqs.FORMAT, ego.FORMAT, edge_list.FORMAT]
