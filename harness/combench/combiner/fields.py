"""Reads and replaces the fields of constant structs and arrays."""

from typing import Final

from combench.ir import constants, types
from combench.ir.constant_reader import ConstantReader
from combench.ir.types import Type
from combench.ir.values import Value

# Each insertion spells the whole aggregate anew, so filling a long one would be quadratic.
_MAX_FIELDS: Final = 64


def extracted(reader: ConstantReader, aggregate: Value, path: list[int]) -> Value | None:
    field: Value | None = aggregate
    for index in path:
        field = None if field is None else _field(reader, field, index)
    return field


def inserted(reader: ConstantReader, aggregate: Value, path: list[int], new: Value) -> Value | None:
    if not path:
        return new
    type = aggregate.type
    count = len(type.members) if type.kind == types.STRUCT else type.count
    if count > _MAX_FIELDS:
        return None
    fields: list[Value] = []
    for index in range(count):
        field = _field(reader, aggregate, index)
        if field is not None and index == path[0]:
            field = inserted(reader, field, path[1:], new)
        if field is None:
            return None
        fields.append(field)
    return _aggregate_of(type, fields)


def _field(reader: ConstantReader, aggregate: Value, index: int) -> Value | None:
    type = aggregate.type.members[index if aggregate.type.kind == types.STRUCT else 0]
    if constants.is_uniform(aggregate):
        return constants.filled_like(aggregate, type)
    members = reader.members(aggregate)
    return members[index] if members else None


def _aggregate_of(type: Type, fields: list[Value]) -> Value:
    first = fields[0]
    if first.is_undefined() and all(field.opcode == first.opcode for field in fields):
        return constants.filled_like(first, type)
    if all(field is constants.zero(field.type) for field in fields):
        return constants.zero(type)
    listed = ", ".join([f"{field.type.text} {field.text}" for field in fields])
    text = f"{{ {listed} }}" if type.kind == types.STRUCT else f"[{listed}]"
    return constants.opaque(type, f"<{text}>" if type.packed else text)
