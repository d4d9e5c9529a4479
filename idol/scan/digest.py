"""A digest of a set of triples that ignores their order and blank node labels.

It joins two sums of hashes: one for the ground triples, one for the triples with blank nodes.
"""


def make_digest(ground_sum: int, blank_sum: int) -> str:
    return f"{ground_sum % 2**64:016x}{blank_sum % 2**64:016x}"


def blank_part(digest: str) -> int:
    """0 when there are no blank nodes."""
    return int(digest[16:] or "0", 16)
