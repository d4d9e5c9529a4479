"""The outputs of a run: tables, summary and dump."""
