"""The one error that is the user's to mend."""


class BadInput(ValueError):
    """Input that cannot be used. The message is shown as it is, so it names the cause and the cure."""
