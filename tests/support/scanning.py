from idol.config.scan import ScanSettings
from idol.scan.scan import Scan


def scan_blocks(blobs, name, blocks, *, settings=None, mend=lambda rejected: None, **options):
    """Scan blocks that are each bytes or (bytes, document)."""
    with Scan(settings or ScanSettings(), mend=mend, **options) as scan:
        for block in blocks:
            scan.feed(*block) if isinstance(block, tuple) else scan.feed(block)
        return scan.finish(blobs, name)
