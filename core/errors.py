"""The error that tells users what is wrong with their input."""


class InputError(ValueError):
    """A refusal: the message names the cause in the user's terms, and is shown as it is.

    Any other exception, a plain `ValueError` too, is a fault in raolab and is logged.
    """
