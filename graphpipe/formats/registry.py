"""The formats that `graphpipe import` knows, in the order that it tries them."""

from graphpipe.formats import edge_list, ego, gxl, linqs, tudataset

FORMATS = [tudataset.FORMAT, linqs.FORMAT, ego.FORMAT, gxl.FORMAT, edge_list.FORMAT]
