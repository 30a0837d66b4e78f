"""QD-GCN (Jiang et al., 2021), sparse and batched. The only package that imports torch."""
