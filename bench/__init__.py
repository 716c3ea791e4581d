"""Measures tabgen beside its peers, one at a time on the same machine. See bench/run.sh."""
