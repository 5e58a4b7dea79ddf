"""A stop list."""


def log_noise() -> list[str]:
    """The routine levels and the usual keys. `warn`, `error` and `fatal` say something, and stay.

    >>> "info" in log_noise(), "error" in log_noise()
    (True, False)
    """
    return ["trace", "debug", "info", "notice", "level", "logger", "msg", "pid", "time", "ts"]
