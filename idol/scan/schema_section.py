"""A Schema as the bytes of a scan's section: compressed MessagePack, with tables as columns of numbers."""

from typing import Any

import msgspec
import numpy as np
from isal import isal_zlib

from idol.model.schema import Schema
from idol.model.term_table import TermTable


def encode_schema(schema: Schema) -> bytes:
    return isal_zlib.compress(msgspec.msgpack.encode(schema, enc_hook=_encode_table), 1)


def decode_schema(data: bytes | memoryview) -> Schema:
    encoded = isal_zlib.decompress(data)
    # Earlier scans of this store format have JSON, with lists in place of the columns.
    if encoded.startswith(b"{"):
        return msgspec.json.decode(encoded, type=Schema, dec_hook=_table_of_lists)
    return msgspec.msgpack.decode(encoded, type=Schema, dec_hook=_decode_table)


def _encode_table(table: TermTable[Any]) -> dict[str, Any]:
    types = [np.min_scalar_type(column.max(initial=0)) for column in table.numbers.T]
    columns = [(kind.str, it.astype(kind).tobytes()) for kind, it in zip(types, table.numbers.T, strict=True)]
    return {"terms": table.terms, "columns": columns}


def _decode_table(table: type[TermTable[Any]], stored: Any) -> TermTable[Any]:
    columns = [np.frombuffer(data, kind) for kind, data in stored["columns"]]
    return table(stored["terms"], np.stack(columns, axis=1, dtype=np.int64, casting="unsafe"))


def _table_of_lists(table: type[TermTable[Any]], stored: Any) -> TermTable[Any]:
    if isinstance(stored, list):
        return table.of(map(tuple, stored))
    rows = zip(stored["predicate"], stored["target"], stored["triples"], strict=True)
    return table.of((stored["predicates"][p], *stored["targets"][to], count) for p, to, count in rows)
