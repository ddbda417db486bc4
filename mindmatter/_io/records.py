"""Formats in which each record names its own fields: JSON, JSON Lines, SNAP's blocks, and data in memory."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import fields as dataclass_fields
from dataclasses import is_dataclass
from itertools import chain, islice
from typing import Any

from .._errors import InputError
from .rows import Reading, Row, column_name

BLOCK_FIELD = re.compile(r"(\w+/(\w+)):(?: (.*))?$")
_MAX_JSON = 64 << 20
_RECORDS_SEARCHED = 1000


def record_rows(records: Iterable[tuple[int, Any]], reading: Reading) -> Iterator[Row]:
    """The rows of (line, record) pairs. A record that is no mapping is a lone value of the first key."""
    numbered = iter(records)
    start = list(islice(numbered, _RECORDS_SEARCHED))
    fields = list(dict.fromkeys(str(name) for _, record in start if isinstance(record, Mapping) for name in record))
    names = [column_name(field) for field in fields]
    if fields and reading.place is None and not set(names) & set(reading.keys):
        raise reading.no_column(f"Its fields are {', '.join(fields)[:200]}.")
    renamed = dict(zip(fields, reading.with_key(names), strict=True)) if fields else {}
    key = next((name for name in reading.wanted.keys if name in renamed.values()), reading.wanted.keys[0])
    for line, record in chain(start, numbered):
        cells = {key: ""}
        seen = set()
        for field, value in _fields(record, key, line, reading):
            name = renamed[field] if field in renamed else column_name(field)
            if name in seen and name in (*reading.wanted.keys, *reading.wanted.others):
                raise reading.error(line, f"two fields are named {name}. Rename one.")
            seen.add(name)
            cells[name] = _cell(value)
        yield Row(reading.source, line, cells, [cells.get(name, "") for name in renamed.values()])


def _fields(record: Any, key: str, line: int, reading: Reading) -> Iterator[tuple[str, Any]]:
    if isinstance(record, list | tuple) and len(record) == 2 and "label" in reading.wanted.others:
        record = {key: record[0], "label": record[1]}
    if isinstance(record, list | tuple):
        raise reading.error(line, f"expected a string, or an object with a field named {key}.")
    if is_dataclass(record):
        record = {field.name: getattr(record, field.name) for field in dataclass_fields(record)}
    if not isinstance(record, Mapping):
        record = {key: record}
    yield from ((str(name), value) for name, value in record.items())
    if isinstance(shares := record.get("probabilities"), Mapping):  # as in our own results
        yield from shares.items()


def _cell(value: Any) -> str:
    is_missing = value is None or isinstance(value, Mapping | list) or str(value) in ("nan", "<NA>", "NaT")
    if is_missing and not isinstance(value, str):
        return ""
    return str(value).strip().encode(errors="replace").decode()


def json_lines(lines: Iterable[str], reading: Reading) -> Iterator[tuple[int, Any]]:
    for number, line in enumerate(lines, 1):
        if line.strip():
            try:
                value = json.loads(line)
            except (ValueError, RecursionError):
                raise reading.error(number, "malformed row. JSON Lines has one object on each line.") from None
            of_objects = isinstance(value, list) and all(isinstance(one, dict) for one in value)
            yield from ((number, one) for one in (value if of_objects else [value]))


def json_records(lines: Iterator[str], reading: Reading) -> Iterator[tuple[int, Any]]:
    """A JSON document, which is read whole. Many files that end in .json hold JSON Lines instead."""
    start = list(islice(filter(str.strip, lines), 2))
    if len(start) == 2 and start[0].startswith("{") and start[0].rstrip().endswith("}") and start[1].startswith("{"):
        return json_lines(chain(start, lines), reading)
    parts, size = [], 0
    for line in chain(start, lines):
        parts.append(line)
        if (size := size + len(line)) > _MAX_JSON:
            raise InputError(f"{reading.source} has more than {_MAX_JSON:,} characters. Save it as JSON Lines.")
    try:
        return enumerate(items_of(json.loads("".join(parts)), reading) if parts else [], 1)
    except (ValueError, RecursionError) as error:
        raise reading.error(getattr(error, "lineno", 1), "not valid JSON.") from None


def items_of(data: Any, reading: Reading) -> Iterable[Any]:
    """The records of a list, a data frame, an object around one list, or an object from word to label."""
    if hasattr(data, "iter_rows"):  # Polars
        return data.iter_rows(named=True)
    if hasattr(data, "itertuples"):  # pandas
        return (dict(zip(data.columns, row, strict=True)) for row in data.itertuples(index=False, name=None))
    if not isinstance(data, Mapping):
        return data if isinstance(data, Iterable) and not isinstance(data, str) else [data]
    lists = [value for value in data.values() if isinstance(value, list)]
    has_key = any(column_name(str(name)) in reading.keys for name in data)
    if len(lists) > 1 and len(lists) == len(data) and len(set(map(len, lists))) == 1:  # a list for each column
        return (dict(zip(data, row, strict=True)) for row in zip(*lists, strict=True))
    if len(lists) == 1 and (len(data) == 1 or not has_key):
        return lists[0]
    if all(isinstance(value, Mapping) for value in data.values()):
        return _from_nested(data, has_key)
    is_one_record = has_key and any(column_name(str(name)) in reading.wanted.others for name in data)
    if reading.wanted.prose or is_one_record or (has_key and len(data) == 1):
        return [data]
    return ({reading.wanted.keys[0]: word, "label": label} for word, label in data.items())


def _from_nested(data: Mapping[str, Mapping[str, Any]], by_column: bool) -> Iterable[Any]:
    """Records by id; or pandas' own JSON, which has an object for each column."""
    if not by_column:
        return data.values()
    ids = dict.fromkeys(one for column in data.values() for one in column)
    return ({name: column.get(one) for name, column in data.items()} for one in ids)


def block_records(lines: Iterable[str]) -> Iterator[tuple[int, dict[str, str]]]:
    """SNAP's layout: a line such as `review/text: …` for each field. Either that or `text` names the field."""
    record: dict[str, str] = {}
    start, last = 0, ""
    for number, line in enumerate(lines, 1):
        match = BLOCK_FIELD.match(line.rstrip())
        if match and match[1] in record:
            yield start, _with_short_names(record)
            record = {}
        if match:
            start, last = start if record else number, match[1]
            record[last] = match[3] or ""
        elif record and line.strip():  # a value that runs on
            record[last] += f" {line.strip()}"
    if record:
        yield start, _with_short_names(record)


def _with_short_names(record: dict[str, str]) -> dict[str, str]:
    return record | {name.partition("/")[2]: value for name, value in record.items()}
