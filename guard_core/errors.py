"""The error that a person can fix."""


class InputError(ValueError):
    """Bad input or usage. The message names the cause and the place; the CLI exits with 2."""
