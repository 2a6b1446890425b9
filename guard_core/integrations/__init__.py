"""Wrappers for programs that use Airlock as a library."""
