"""One module for each server, which is found by its name."""
