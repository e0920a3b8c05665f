"""Random shape computations that stock MLIR can lower: on extent tensors and indices."""
import math

from program import shaped
from shapes import EXTENTS, Value, broadcast, listing, make, reduce, signature, tensor


def sizes_like(p, sizes):
    """Sizes that broadcast with `sizes`."""
    return [n if p.chance(0.7) else 1 for n in sizes[p.random.randint(0, len(sizes)):]]


def leaf(p, sizes):
    kind = p.random.randrange(4)
    exact = shaped("tensor", [len(sizes)], "index")
    if kind == 0:
        return make(p, f"shape.const_shape {sizes} : RESULT", exact, sizes)
    if kind == 1:
        return listing(p, sizes, "index")
    source = tensor(p, sizes)
    return make(p, f"shape.shape_of {signature(source)} -> RESULT",
                exact if "*" not in source.type and p.chance() else EXTENTS, sizes)


def broadcast_of(p, s, known):
    others = [leaf(p, sizes_like(p, s.content)), *p.random.sample(known, 1)]
    parts = [s, *others[:1 + (broadcast(s.content, others[1].content) is not None)]]
    if broadcast(*(part.content for part in parts)) is None:
        parts.pop()
    p.random.shuffle(parts)
    content = broadcast(*(part.content for part in parts))
    text = f"shape.broadcast {signature(*parts)} -> {EXTENTS}"
    if p.chance(0.3):
        witness = p.op(f"shape.cstr_broadcastable {signature(*parts)}")
        inner = next(p.names)
        text = (f"shape.assuming {witness} -> ({EXTENTS}) {{\n{inner} = {text}\n"
                f"shape.assuming_yield {inner} : {EXTENTS}\n}}")
    return make(p, text, EXTENTS, content)


def part_of(p, s, known):
    at, side = p.random.randint(-len(s.content), len(s.content)), p.random.randrange(2)
    both, position = next(p.names), p.index(at)
    p.body.append(f'{both}:2 = "shape.split_at"({s.name}, {position}) : '
                  f"({s.type}, index) -> ({EXTENTS}, {EXTENTS})")
    return Value(f"{both}#{side}", EXTENTS, (s.content[:at], s.content[at:])[side])


def updated(p, s, known):
    """An extent tensor is a tensor, so it may change in place."""
    if not s.content:
        return s
    at, size = p.random.randrange(len(s.content)), p.random.randint(1, 3)
    return make(p, f"tensor.insert {p.index(size)} into {s.name}[{p.index(at)}] : RESULT",
                s.type, [*s.content[:at], size, *s.content[at + 1:]])


def chosen(p, s, known):
    other = p.random.choice([t for t in known if t.type == s.type])
    first = p.chance()
    return make(p, f"scf.if {p.argument(int(first), 'i1')} -> RESULT {{\n"
                f"scf.yield {signature(s)}\n}} else {{\nscf.yield {signature(other)}\n}}",
                s.type, (s if first else other).content)


def any_of(p, s, known):
    return make(p, f"shape.any {signature(s, s)} -> RESULT", s.type, s.content)


def check(p, s, other):
    kind = p.random.choice("rank num_elements get_extent reduce shape_eq is_broadcastable".split())
    if kind == "reduce":
        total = reduce(p, s)
        p.check(total.name, "index", total.content)
    elif kind == "shape_eq":
        p.check(p.op(f"shape.shape_eq {signature(s, other)}"), "i1", s.content == other.content)
    elif kind == "is_broadcastable":
        p.check(p.op(f"shape.is_broadcastable {signature(s, other)}"), "i1",
                broadcast(s.content, other.content) is not None)
    elif kind == "get_extent" and s.content:
        at = p.random.randrange(len(s.content))
        p.check(p.op(f"shape.get_extent {s.name}, {p.index(at)} : {s.type}, index -> index"),
                "index", s.content[at])
    elif kind == "rank":
        p.check(p.op(f"shape.rank {signature(s)} -> index"), "index", len(s.content))
    else:
        p.check(p.op(f"shape.num_elements {signature(s)} -> index"), "index",
                math.prod(s.content))


def computation(p):
    known = [leaf(p, [p.random.randint(1, 3) for _ in range(p.random.randint(0, 3))])
             for _ in range(2)]
    steps = [broadcast_of, broadcast_of, part_of, updated, chosen, any_of]
    for _ in range(p.random.randint(1, 5)):
        known.append(p.random.choice(steps)(p, p.random.choice(known), known))
        check(p, p.random.choice(known), p.random.choice(known))
    check(p, known[-1], p.random.choice(known))
