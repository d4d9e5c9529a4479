"""Open a store by its location, and check its format."""

from pathlib import Path

from idol.errors import StoreError
from idol.store.files import FileBlobs
from idol.store.sqlite import SqliteRecords
from idol.store.store import Store, Table

FORMAT_VERSION = 1
FORMAT = Table("format", int)


def open_store(location: str) -> Store:
    """Open the store in the folder `location`, making it if there is none."""
    folder = Path(location)
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise StoreError(f"cannot make the store {folder}: {error.strerror}") from error
    store = Store(SqliteRecords(folder / "records.sqlite"), FileBlobs(folder / "blobs"))
    version = store[FORMAT].get("version")
    if version is None:
        store[FORMAT].put("version", FORMAT_VERSION)
    elif version > FORMAT_VERSION:
        store.records.close()
        raise StoreError(
            f"the store {location} has format {version}, and this release reads up to {FORMAT_VERSION}: "
            "upgrade IDOL, or use another store"
        )
    return store
