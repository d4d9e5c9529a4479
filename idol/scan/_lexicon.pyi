from collections.abc import Container

class Lexicon:
    def subject_samples(self, wanted_groups: Container[int]) -> list[tuple[int, int, bytes, bytes]]: ...
