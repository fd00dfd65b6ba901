"""Modules that grow along one dimension, to show how time grows with each."""


def _steps(first: int, last: int) -> str:
    """Four instructions a step, two of which the combiner rewrites."""
    return "".join(
        f"  %a{n} = mul i32 %v{n}, 8\n"
        f"  %b{n} = xor i32 %a{n}, %y\n"
        f"  %c{n} = sub i32 %b{n}, {n + 1}\n"
        f"  %v{n + 1} = call i32 @opaque(i32 %c{n})\n"
        for n in range(first, last)
    )


def _function(name: str, body: str, steps: int) -> str:
    return f"define i32 @{name}(i32 %v0, i32 %y) {{\n{body}  ret i32 %v{steps}\n}}\n"


def _module(*functions: str) -> str:
    return "".join(("declare i32 @opaque(i32)\n", *functions))


def functions(count: int) -> str:
    return _module(*(_function(f"f{n}", _steps(0, 10), 10) for n in range(count)))


def instructions(count: int) -> str:
    return _module(_function("long", _steps(0, count // 4), count // 4))


def branches(count: int) -> str:
    """A chain of blocks that each test the same value, and so each know more about it."""
    chain = "".join(
        f"  %c{n} = icmp eq i32 %v0, {3 * n}\n  br i1 %c{n}, label %out, label %to{n}\nto{n}:\n"
        for n in range(count - 2)
    )
    return _module(_function("chain", f"{chain}  ret i32 %y\nout:\n", 0))


def cases(count: int) -> str:
    """A switch whose cases each compute one operand of a single phi."""
    ways = "".join(f"    i32 {n}, label %case{n}\n" for n in range(count))
    arms = "".join(
        f"case{n}:\n  %a{n} = call i32 @opaque(i32 {n})\n  %b{n} = add i32 %a{n}, 0\n"
        "  br label %out\n"
        for n in range(count)
    )
    incoming = "".join(f", [ %b{n}, %case{n} ]" for n in range(count))
    body = f"entry:\n  switch i32 %v0, label %out [\n{ways}  ]\n{arms}out:\n"
    return _module(_function("wide", f"{body}  %v1 = phi i32 [ %y, %entry ]{incoming}\n", 1))


def blocks(count: int) -> str:
    chain = "".join(f"{_steps(n, n + 1)}  br label %to{n}\nto{n}:\n" for n in range(count - 1))
    return _module(_function("chain", chain, count - 1))
