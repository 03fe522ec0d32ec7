"""The scenes that the benchmarks measure, written for Diorama and for its peers."""
