"""Settings: one section a file. Each is a key of the TOML configuration, and many are flags too."""
