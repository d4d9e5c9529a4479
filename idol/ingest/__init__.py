"""Each catalogued distribution is fetched, read, scanned and committed."""
