"""One function of a module's text, read so that it can be changed and put back."""

from combench.diagnose.extraction import without_use_order
from combench.ir.module import Definition, Module
from combench.ir.printer import print_function
from combench.ir.reader import FunctionReader


def definition_of(module: Module, name: str) -> Definition:
    return next(each for each in module.definitions if each.name == name)


class ParsedFunction:
    def __init__(self, text: str, name: str) -> None:
        self.module = Module(without_use_order(text))
        self.definition = definition_of(self.module, name)
        self.function = FunctionReader(self.module).read(self.definition)

    @property
    def text(self) -> str:
        """The whole module, with the function as it is now."""
        whole, span = self.module.text, self.definition
        added = "".join(f"{line}\n" for line in self.module.added_declarations)
        return whole[: span.start] + print_function(self.function) + whole[span.end :] + added
