"""Any result as JSON."""

from collections.abc import Sequence

import msgspec

from surfex.model.items import Item, Unit


def json_text(result: object) -> str:
    return msgspec.json.format(msgspec.json.encode(result), indent=2).decode()


def item_records(items: Sequence[Item]) -> list[dict[str, object]]:
    fields = ("kind", "id", "version", "role", "within", "location")
    records = []
    for item in items:
        record = {field: getattr(item, field) for field in fields}
        if isinstance(item, Unit) and item.marker:
            record["marker"] = str(item.marker)
        records.append(record)
    return records
