"""Bytes from files and servers."""
