"""Objects of bytes. A pointer is a number, and objects lie so far apart that it names just one."""

import math
import struct
import zlib

from behaviour.oracle import syntax
from behaviour.oracle.arithmetic import POISON, UndecidedError, UndefinedBehaviourError, signed

UNWRITTEN = -1
_REACH = 20  # an object owns the addresses that agree with its own above this bit


def address_of(name):
    return (zlib.crc32(name.encode()) >> 10 | 1 << 22) << (_REACH + 3) | 1 << (_REACH - 1)


def to_bits(type, value):
    """A scalar's or a vector's bits, lowest first, each of which may be poison."""
    if syntax.is_vector(type):
        return [bit for each in value for bit in to_bits(syntax.lane(type), each)]
    if value is POISON:
        return [POISON] * syntax.width(type)
    return [_as_integer(type, value) >> position & 1 for position in range(syntax.width(type))]


def from_bits(type, bits):
    if syntax.is_vector(type):
        step = syntax.width(type)
        lanes = range(0, len(bits), step)
        return tuple(from_bits(syntax.lane(type), bits[at : at + step]) for at in lanes)
    if POISON in bits:
        return POISON
    return _from_integer(type, sum(bit << position for position, bit in enumerate(bits)))


def _as_integer(type, value):
    if type not in ("float", "double"):
        return value
    if math.isnan(value):
        raise UndecidedError  # its payload is not modelled
    return int.from_bytes(struct.pack(f"<{type[0]}", value), "little")


def _from_integer(type, number):
    if type not in ("float", "double"):
        return number
    return struct.unpack(f"<{type[0]}", number.to_bytes(syntax.size(type), "little"))[0]


def _byte_count(scalar):
    if syntax.width(scalar) % 8:
        raise UndecidedError  # nor are the bits that fill up a byte
    return syntax.width(scalar) // 8


class Memory:
    def __init__(self):
        self._objects = {}
        self._read_only = set()

    def allocate(self, name, content):
        address = address_of(name)
        self._objects[address >> _REACH] = list(content)
        return address

    def protect(self, address):
        self._read_only.add(address >> _REACH)

    def forget(self, address):
        content = self._objects[address >> _REACH]
        content[:] = [UNWRITTEN] * len(content)

    def content(self, name):
        return tuple(self._objects[address_of(name) >> _REACH])

    def _locate(self, address):
        offset = address % (1 << _REACH) - (1 << (_REACH - 1))
        return self._objects.get(address >> _REACH), offset

    def holds(self, address, count):
        content, offset = self._locate(address)
        return content is not None and 0 <= offset <= len(content) - count

    def _accessed(self, address, count, alignment):
        if address is POISON or address % alignment or not self.holds(address, count):
            raise UndefinedBehaviourError
        return self._locate(address)

    def read(self, address, count, alignment=1):
        content, offset = self._accessed(address, count, alignment)
        return content[offset : offset + count]

    def write(self, address, data, alignment=1):
        content, offset = self._accessed(address, len(data), alignment)
        if address >> _REACH in self._read_only:
            raise UndefinedBehaviourError
        content[offset : offset + len(data)] = data

    def string(self, address):
        found = []
        while (byte := self.load("i8", address, 1)) != 0:
            if byte is POISON:
                raise UndefinedBehaviourError
            found.append(byte)
            address += 1
        return found

    def load(self, type, address, alignment):
        if syntax.members(type):
            return tuple(
                self.load(member, at, 1) for member, at in self._parts(type, address, alignment)
            )
        data = self.read(address, _byte_count(type), alignment)
        if UNWRITTEN in data:
            raise UndecidedError
        return POISON if POISON in data else _from_integer(type, int.from_bytes(data, "little"))

    def store(self, type, value, address, alignment):
        if syntax.members(type):
            for (member, at), part in zip(
                self._parts(type, address, alignment), value, strict=True
            ):
                self.store(member, part, at, 1)
        elif value is POISON:
            self.write(address, [POISON] * _byte_count(type), alignment)
        else:
            data = _as_integer(type, value).to_bytes(_byte_count(type), "little")
            self.write(address, list(data), alignment)

    def _parts(self, type, address, alignment):
        self._accessed(address, 0, alignment)
        starts = [address + offset for offset in syntax.offsets(type)]
        return list(zip(syntax.members(type), starts, strict=False))

    def element_address(self, flags, type, base, indices):
        """What `getelementptr` gives. Each index comes with its width."""
        if base is POISON or any(index is POISON for index, _ in indices):
            return POISON
        no_signed_wrap, no_wrap = "inbounds" in flags or "nusw" in flags, "nuw" in flags
        address, total = base, 0
        for index, scale in _steps(type, indices):
            step = index * scale
            total += step
            if no_signed_wrap and not (
                _fits(step) and _fits(total) and 0 <= address + step < 2**64
            ):
                return POISON
            if no_wrap and address + index % 2**64 * scale >= 2**64:
                return POISON
            moved = (address + step) % 2**64
            if "inbounds" in flags and step and not self._in_one_object(address, moved):
                return POISON
            address = moved
        return address

    def _in_one_object(self, first, second):
        return (
            first >> _REACH == second >> _REACH and self.holds(first, 0) and self.holds(second, 0)
        )


def _fits(number):
    return -(2**63) <= number < 2**63


def _steps(type, indices):
    for position, (index, width) in enumerate(indices):
        if width > 64:
            raise UndecidedError
        if position and type[0] == "{":
            yield syntax.offsets(type)[index], 1
            type = syntax.members(type)[index]
        else:
            type = syntax.members(type)[0] if position else type
            yield signed(index, width), syntax.size(type)
