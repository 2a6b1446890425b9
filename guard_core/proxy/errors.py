"""What the proxy answers in place of the upstream."""


class ProxyError(Exception):
    """The client gets the message in its provider's error shape, so it holds only our own words."""

    def __init__(self, status: int, message: str) -> None:
        super().__init__(message)
        self.status = status
