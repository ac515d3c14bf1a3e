class Control:
    cancelled: bool
    networks: int
    def cancel(self) -> None: ...
