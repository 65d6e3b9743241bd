"""Names for content: the same content has the same digest, in whatever order its keys come."""

from hashlib import sha256

import orjson


def canonical_json(data: object) -> bytes:
    return orjson.dumps(data, option=orjson.OPT_SORT_KEYS)


def digest_bytes(content: bytes) -> str:
    return sha256(content).hexdigest()[:32]


def digest_of(data: object) -> str:
    return digest_bytes(canonical_json(data))
