"""Text to Parquet counts: two functions, `tally` and `merge_bucket`, and the local engine around them."""
