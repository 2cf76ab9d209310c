"""What can go wrong. Every error is a `ValueError` whose message names the cause and the mend."""


class ModelError(ValueError):
    """The model cannot do what was asked of it."""


class ModelFileError(ModelError):
    """A model file cannot be read or written."""


class NotAModel(ModelFileError):
    """The file is cut short, corrupt, foreign or of a newer format."""


class WorkerError(ValueError):
    """A worker died, or could not be reached."""


class UnknownWordWarning(UserWarning):
    """A query named a word that the model never saw, which therefore tells nothing."""
