from idol.read.quick import Parsed

class QuickParser:
    def parse(self, stretch: bytes, first_line: int) -> Parsed: ...
