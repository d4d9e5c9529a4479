"""The `idol` command: one module for each of its commands."""
