"""Random shape computations. None stands for an error."""
import collections
import math

from program import listed, shaped

SHAPE, SIZE, EXTENTS = "!shape.shape", "!shape.size", "tensor<?xindex>"
Value = collections.namedtuple("Value", "name type content")


def make(p, text, result_type, content):
    return Value(p.op(text.replace("RESULT", result_type)), result_type, content)


def signature(*operands):
    return (f"{listed(x.name for x in operands)} : "
            f"{listed(x.type for x in operands)}")


def strict(function, *operands):
    contents = [x.content for x in operands]
    return None if None in contents else function(*contents)


def result_type(p, content, operands, safe, plain):
    """A type that holds no error is only for what cannot be one."""
    needs_safe = content is None or any(x.type[0] == "!" for x in operands)
    return safe if needs_safe or p.chance(0.3) else plain


def extents(p):
    return [p.random.choice([0, 1, 1, 1, 2, 2, 3])
            for _ in range(p.random.randint(0, 3))]


def tensor(p, sizes):
    known = shaped("tensor", [n if p.chance() else "?" for n in sizes], "i32")
    if p.chance(0.25):
        known = "tensor<*xi32>"
    literal = "dense<0>" if math.prod(sizes) else "dense<>"
    return Value(p.argument(literal, shaped("tensor", sizes, "i32"), known),
                 known, sizes)


def listing(p, sizes, element):
    exact = shaped("tensor", [len(sizes)], element)
    known = exact if p.chance() else shaped("tensor", ["?"], element)
    return Value(p.argument(f"dense<{sizes or ''}>", exact, known), known, sizes)


def as_shape(p, s):
    if s.type == SHAPE:
        return s
    return make(p, f"shape.from_extent_tensor {signature(s)}", SHAPE, s.content)


def leaf_shape(p, sizes):
    to = p.random.choice([SHAPE, EXTENTS])
    kind = p.random.randrange(5)
    if kind == 0:
        return make(p, f"shape.const_shape {sizes} : RESULT", SHAPE if to == SHAPE
                    else shaped("tensor", [len(sizes)], "index"), sizes)
    if kind == 1:
        return listing(p, sizes, "index")
    if kind == 2:
        values = listing(p, sizes, p.random.choice(["i32", "index"]))
        return make(p, f"shape.value_as_shape {signature(values)} -> RESULT", to,
                    sizes)
    t = tensor(p, sizes)
    if kind == 3:
        given = leaf_shape(p, sizes if p.chance(0.7) else extents(p))
        t = make(p, f"shape.with_shape {signature(t, given)}",
                 "!shape.value_shape", sizes if given.content == sizes else None)
        to = SHAPE
    return make(p, f"shape.shape_of {signature(t)} -> RESULT", to, t.content)


def broadcast(*shapes):
    rank = max(map(len, shapes))
    columns = [set(column) - {1} for column in
               zip(*([1] * (rank - len(s)) + s for s in shapes))]
    if all(len(column) <= 1 for column in columns):
        return [column.pop() if column else 1 for column in columns]
    return None


def similar(p, s, depth):
    """Often an equal shape, so that comparisons go both ways."""
    if s.content is not None and p.chance(0.6):
        return leaf_shape(p, s.content)
    return shape(p, depth)


def shape(p, depth):
    if depth == 0:
        return leaf_shape(p, extents(p))
    kind = p.random.choice(["broadcast", "broadcast", "concat", "split_at", "min",
                            "max", "meet", "any", "from_extents", "select"])
    if kind == "from_extents":
        parts = [size(p, depth - 1) for _ in range(p.random.randint(1, 3))]
        return make(p, f"shape.from_extents {signature(*parts)}", SHAPE,
                    strict(lambda *sizes: list(sizes), *parts))
    a = shape(p, depth - 1)
    if kind == "broadcast":
        parts = [a] + [shape(p, depth - 1) for _ in range(p.random.randint(0, 2))]
        content = strict(broadcast, *parts)
        return make(p, f"shape.broadcast {signature(*parts)} -> RESULT",
                    result_type(p, content, parts, SHAPE, EXTENTS), content)
    if kind == "split_at":
        at, side = p.random.randint(-3, 3), p.random.randrange(2)
        content = strict(lambda s: (s[:at], s[at:])[side]
                         if abs(at) <= len(s) else None, a)
        to = result_type(p, content, [a], SHAPE, EXTENTS)
        both, position = next(p.names), p.index(at)
        p.body.append(f'{both}:2 = "shape.split_at"({a.name}, {position}) : '
                      f"({a.type}, index) -> ({to}, {to})")
        return Value(f"{both}#{side}", to, content)
    if kind == "any":
        return make(p, f"shape.any {signature(a, a)} -> RESULT", a.type, a.content)
    a, b = as_shape(p, a), as_shape(p, similar(p, a, depth - 1))
    if kind == "select":
        return select(p, a, b)
    function = {
        "concat": list.__add__,
        "meet": lambda x, y: x if x == y else None,
        "min": lambda x, y: list(map(min, x, y)) if len(x) == len(y) else None,
        "max": lambda x, y: list(map(max, x, y)) if len(x) == len(y) else None,
    }[kind]
    return make(p, f"shape.{kind} {signature(a, b)} -> RESULT", SHAPE,
                strict(function, a, b))


def select(p, a, b):
    first = p.chance()
    condition = p.argument(int(first), "i1")
    return make(p, f"arith.select {condition}, {a.name}, {b.name} : RESULT",
                a.type, (a if first else b).content)


def as_size(p, n):
    if n.type == SIZE:
        return n
    return make(p, f"shape.index_to_size {n.name}", SIZE, n.content)


def leaf_size(p, number):
    if p.chance(0.3):
        return make(p, f"shape.const_size {number}", SIZE, number)
    return Value(p.index(number), "index", number)


def reduce(p, s):
    """The sum of the extents, each weighted by its position."""
    kind = SIZE if s.type == SHAPE else "index"
    start = Value(p.index(1), "index", 1)
    start = as_size(p, start) if kind == SIZE else start
    i, extent, total, term, more = (next(p.names) for _ in range(5))
    return make(
        p, f"shape.reduce({s.name}, {start.name}) : {s.type} -> RESULT {{\n"
        f"^bb0({i}: index, {extent}: {kind}, {total}: {kind}):\n"
        f"{term} = shape.mul {i}, {extent} : index, {kind} -> {kind}\n"
        f"{more} = shape.add {total}, {term} : {kind}, {kind} -> {kind}\n"
        f"shape.yield {more} : {kind}\n}}", kind,
        strict(lambda e: 1 + sum(i * n for i, n in enumerate(e)), s))


def size(p, depth):
    if depth == 0:
        return leaf_size(p, p.random.randint(0, 3))
    kind = p.random.choice("add mul div min max meet select rank num_elements "
                           "get_extent dim reduce".split())
    if kind == "reduce":
        return reduce(p, shape(p, depth - 1))
    if kind in ("rank", "num_elements"):
        operands = [shape(p, depth - 1)]
        function = len if kind == "rank" else math.prod
    elif kind in ("get_extent", "dim"):
        s = tensor(p, extents(p)) if kind == "dim" else shape(p, depth - 1)
        operands = [s, leaf_size(p, p.random.randint(0, 2))]
        if operands[1].content >= len(s.content or []):
            operands[1] = as_size(p, operands[1])

        def function(sizes, i):
            return sizes[i] if i < len(sizes) else None
    else:
        operands = [size(p, depth - 1), size(p, depth - 1)]
        if kind == "div" and operands[1].content == 0:
            operands[1] = leaf_size(p, 2)
        if kind not in ("add", "mul", "div"):
            operands = [as_size(p, n) for n in operands]
        if kind == "select":
            return select(p, *operands)
        function = {"add": int.__add__, "mul": int.__mul__, "min": min,
                    "max": max, "div": int.__floordiv__,
                    "meet": lambda x, y: x if x == y else None}[kind]
    is_safe = any(x.type[0] == "!" for x in operands)
    return make(p, f"shape.{kind} {signature(*operands)} -> RESULT",
                SIZE if is_safe else "index", strict(function, *operands))


def check_shape(p, s):
    p.check(p.op(f"shape.shape_eq {signature(s, s)}"), "i1", True)
    p.check(p.op(f"shape.is_broadcastable {signature(s, s)}"), "i1", s.content is not None)
    if s.content is None:
        return
    to = p.random.choice([EXTENTS, shaped("tensor", [len(s.content)], "index")])
    e = make(p, f"shape.to_extent_tensor {signature(s)} -> RESULT", to, s.content)
    p.check(p.op(f"tensor.dim {e.name}, {p.constant(0)} : {to}"), "index",
            len(s.content))
    for i, extent in enumerate(s.content):
        p.check(p.op(f"tensor.extract {e.name}[{p.index(i)}] : {to}"), "index",
                extent)


def computation(p):
    depth = p.random.randint(0, 3)
    if p.chance(0.3):
        n = size(p, depth)
        check_shape(p, make(p, f"shape.from_extents {signature(n)}", SHAPE,
                            strict(lambda x: [x], n)))
        if n.content is not None:
            p.check(p.op(f"shape.size_to_index {signature(n)}"), "index", n.content)
        return
    first = shape(p, depth)
    parts = [first] + [similar(p, first, 1) for _ in range(p.random.randint(1, 2))]
    same = all(part.content == first.content for part in parts)
    agree = strict(broadcast, *parts) is not None
    p.check(p.op(f"shape.shape_eq {signature(*parts)}"), "i1", same)
    p.check(p.op(f"shape.is_broadcastable {signature(*parts)}"), "i1", agree)
    witnesses = [p.op(f"shape.{name} {signature(*parts)}") for name, holds
                 in (("cstr_eq", same), ("cstr_broadcastable", agree)) if holds]
    if witnesses:
        p.body.append(f"shape.assuming "
                      f"{p.op('shape.assuming_all ' + listed(witnesses))} {{")
    check_shape(p, first)
    p.body.append("}" * bool(witnesses))
