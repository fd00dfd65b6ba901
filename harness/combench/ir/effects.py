"""What an instruction may do besides giving its result, as bits."""

from typing import Final

READS: Final = 1
WRITES: Final = 2
THROWS: Final = 4
DIVERGES: Final = 8  # may never return
STRUCTURAL: Final = 16  # a terminator or an exception pad, which its block cannot do without
CONVERGENT: Final = 32

SIDE_EFFECTS: Final = WRITES | THROWS | DIVERGES
UNREMOVABLE: Final = SIDE_EFFECTS | STRUCTURAL
UNKNOWN: Final = READS | SIDE_EFFECTS
