"""The target's data layout: byte order, sizes, alignments and native integer widths."""


class DataLayout:
    """Sizes are in bits and alignments in bytes. What the text omits has LLVM's default."""

    def __init__(self, text: str) -> None:
        self.big_endian = False
        self.native_widths: list[int] = []
        self._pointers = {0: (64, 8, 64)}
        self._integers = {1: 1, 8: 1, 16: 2, 32: 4, 64: 4}
        self._floats = {16: 2, 32: 4, 64: 8, 128: 16}
        self._vectors = {64: 8, 128: 16}
        self.aggregate_alignment = 1
        for specification in text.split("-"):
            if specification:
                self._read(specification)

    def _read(self, specification: str) -> None:
        letter = specification[0]
        head, *fields = specification[1:].split(":")
        if letter == "E":
            self.big_endian = True
        elif letter == "n" and head != "i":
            self.native_widths = [int(field) for field in [head, *fields]]
        elif letter == "p":
            space = int(head.lstrip("ue") or "0")
            index_width = int(fields[3] if len(fields) > 3 else fields[0])
            self._pointers[space] = (int(fields[0]), int(fields[1]) // 8, index_width)
        elif letter == "a":
            self.aggregate_alignment = max(1, int(fields[0]) // 8)
        elif letter in "ifv":
            table = {"i": self._integers, "f": self._floats, "v": self._vectors}[letter]
            table[int(head)] = int(fields[0]) // 8

    def pointer(self, address_space: int) -> tuple[int, int, int]:
        """A pointer's size, alignment and index width."""
        return self._pointers.get(address_space, self._pointers[0])

    def integer_alignment(self, width: int) -> int:
        wider = [listed for listed in self._integers if listed >= width]
        return self._integers[min(wider) if wider else max(self._integers)]

    def float_alignment(self, width: int) -> int:
        return self._floats.get(width, _natural_alignment(width))

    def vector_alignment(self, width: int) -> int:
        return self._vectors.get(width, _natural_alignment(width))


def _natural_alignment(width: int) -> int:
    return 1 << (max(1, (width + 7) // 8) - 1).bit_length()
