"""Retargeting: fits one skeleton's clips to another, for Import Clips and Borrow Clips."""
