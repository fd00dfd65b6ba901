"""Works a fold's example, or a mutant of it, into a random function."""

import re

from behaviour.mutants import is_valid, mutant
from behaviour.oracle import syntax
from behaviour.programs.accesses import Accesses


class Inlining(Accesses):
    def inline(self, example):
        body = mutant(self.random, example.body) if self.chance(0.4) else example.body
        body = body if is_valid(example.preamble, body) else example.body
        self.declarations.update(example.preamble.split("\n"))
        used = re.findall(r"call void @use\.(i\d+)\(", body)
        self.declarations.update(f"declare void @use.{type}({type})" for type in used)
        header, *lines = re.sub(r" *; preds.*", "", body).split("\n")[:-1]
        type, signature = syntax.typed(header.removeprefix("define "))
        parameters = map(syntax.typed, syntax.split(syntax.bracketed(signature)[1]))
        arguments = {name.split()[-1]: self._argument(each) for each, name in parameters}
        result = self._copy(lines, type, arguments)
        if type == "ptr" and "ptr" not in signature:
            # Only the buffer's addresses are the same in every run.
            type, result = "i8", self.let("i8", f"load i8, ptr {result}")
        if type[0] == "{":
            self.do(f"store {type} {result}, ptr %p, align 1")
        elif type != "void":
            self.use(type, result)

    def _argument(self, type):
        if type == "ptr":
            return self.address(self.pick(0, 0, 1))
        if type[0] in "<{":
            return self.let("", f"load {type}, ptr %q, align 1")
        value = self.value(type, self.pick(0, 0, 0, 1, 2))
        return self.let(type, f"and i64 {value}, 7") if type == "i64" else value

    def _copy(self, lines, type, arguments):
        """Returns the phi of what the lines return."""
        prefix, end, returned = self.name("in"), self.name("end"), []
        lines = lines if lines[0] == "entry:" else ["entry:", *lines]
        self.do(f"br label %{prefix}.entry")
        for line in lines:
            line = re.sub(r"%([\w.]+)", lambda m: arguments.get(m[0], f"%{prefix}.{m[1]}"), line)
            if line.endswith(":"):
                self.start(f"{prefix}.{line[:-1]}")
            elif line.startswith("  ret "):
                returned.append(f"[ {syntax.typed(line[6:])[1]}, %{self.block} ]")
                self.do(f"br label %{end}")
            else:
                self.lines.append(line)
        self.start(end)
        return type != "void" and self.let(type, f"phi {type} {', '.join(returned)}")
