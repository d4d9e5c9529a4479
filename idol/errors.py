"""Errors whose message is written for the user. Any other exception is a bug of ours."""


class IdolError(Exception):
    """The work could not be done; the message names the cause and the place."""


class ConfigError(IdolError):
    """The call or the configuration is wrong."""


class StoreError(IdolError):
    """The store cannot be opened, read or written."""
