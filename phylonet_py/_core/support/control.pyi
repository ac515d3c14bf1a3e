class Control:
    cancelled: bool
    steps: int
    def cancel(self) -> None: ...
