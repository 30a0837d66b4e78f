"""Each workload beside its peer, in one run. See docs/speed.md for the method."""
