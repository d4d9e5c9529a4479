"""Real servers for the tests, one to a module of `services.servers`. Only the standard library is used."""
