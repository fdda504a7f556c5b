"""The error that bad input raises."""


class InputError(ValueError):
    """Something that the user can mend. The message names the place and the cause."""
