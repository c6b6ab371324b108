"""Sends each statement of a file to the Trino on this machine, and prints the rows."""

import json
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from urllib.request import ProxyHandler, Request, build_opener

HEADERS = {"X-Trino-User": "bench", "X-Trino-Catalog": "memory", "X-Trino-Schema": "default"}
opener = build_opener(ProxyHandler({}))


def rows_of(statement: str) -> Iterator[list[object]]:
    request: Request | None = Request("http://localhost:8080/v1/statement", statement.encode(), HEADERS)
    while request:
        with opener.open(request) as response:
            reply = json.load(response)
        if "error" in reply:
            raise RuntimeError(reply["error"]["message"])
        yield from reply.get("data", [])
        request = Request(reply["nextUri"], headers=HEADERS) if "nextUri" in reply else None


def has_worker() -> bool:
    """A server that has started has yet to discover that it has the catalogs itself."""
    try:
        return bool(list(rows_of("SELECT count(*) FROM tpch.tiny.region")))
    except RuntimeError as error:
        if "nodes" not in str(error):
            raise
        return False


while not has_worker():
    time.sleep(0.1)
for statement in Path(sys.argv[1]).read_text(encoding="utf-8").split(";")[:-1]:
    for row in rows_of(statement):
        print(*row)
