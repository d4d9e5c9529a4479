class Extent:
    is_complete: bool
    max_depth: int
    values: int
    repeated_bytes: float
    needs_decoding: bool
    names_graph: bool
    def advance(self, data: bytes, start: int, is_final: bool) -> int: ...
    def advance_objects(self, data: bytes, start: int, stop: int) -> tuple[int, int]: ...
