"""The ops on vectors and tensors and the views of memrefs, by MLIR's documentation."""
import math
import operator

from race_scalars import constant, integer
from race_terms import (INDEX, Array, Invalid, Type, Undefined, Unsure, grid, listed, need, op,
                        scalar, terms_in)

KINDS = {"addi": "add", "muli": "mul", "andi": "and", "ori": "or", "xori": "xor",
         "minsi": "minsi", "minui": "minui", "maxsi": "maxsi", "maxui": "maxui"}
LARGEST = 64


def tabulate(shape, item):
    need(min(shape, default=0) >= 0, Undefined)
    need(max([math.prod(shape), *shape]) <= LARGEST, Unsure)
    return Array(tuple(shape), [item(position) for position in grid(shape)])


def pick(items, positions):
    return tuple(items[i] for i in positions)


def static(number):
    return number if type(number) is int else None


def product(a, b):
    return 0 if 0 in (a, b) else None if None in (a, b) else a * b


def total(numbers):
    return None if None in numbers else sum(numbers)


def layout(t):
    strides = [1]
    for size in t.shape[:0:-1]:
        strides.insert(0, product(size, strides[0]))
    return t.layout or (0, *strides)


def vector(element, shape):
    need(all(0 < size <= 12 for size in shape))
    return Type(element, "vector" if shape else "", tuple(shape))


def affine_map(rank, dims):
    return (f"affine_map<({listed(f'd{d}' for d in range(rank))}) -> "
            f"({listed(f'd{d}' if d >= 0 else 0 for d in dims)})>")


def need_indices(t, *lists):
    need(all(len(each) == len(t.shape) for each in lists))
    need(all(i.type == INDEX for i in terms_in(lists)))


def need_position(t, position):
    """Only the last dim of a vector can be lowered with a dynamic position."""
    need(t.kind == "vector" and 0 < len(position) <= len(t.shape))
    for d, i in enumerate(position):
        need(0 <= i < t.shape[d] if type(i) is int else d == len(t.shape) - 1)
        # A constant would be folded into a static position, which must be in range.
        need(type(i) is int or i.free)


@op
def lane(v, position):
    need_position(v.type, position)
    t = vector(v.type.element, v.type.shape[len(position):])

    def run(s):
        start = s.numbers(position)
        return tabulate(t.shape, lambda p: s[v].at(start + p) if s[v].has(start) else None)
    return t, f"vector.extract {v}[{listed(position)}] : {t} from {v.type}", run


@op
def with_lane(x, v, position):
    t, depth = v.type, len(position)
    need_position(t, position)
    need(x.type == vector(t.element, t.shape[depth:]))

    def run(s):
        start = s.numbers(position)
        return tabulate(t.shape, lambda p: None if not s[v].has(start) else
                        s[x].at(p[depth:]) if p[:depth] == start else s[v].at(p))
    return t, f"vector.insert {x}, {v}[{listed(position)}] : {x.type} into {t}", run


@op
def shuffle(u, v, picks):
    a, b = u.type, v.type
    need(a.kind == "vector" and a == b and picks and all(-1 <= i < 2 * a.shape[0] for i in picks))
    need(len(a.shape) == 1 or -1 not in picks)  # Stock cannot lower a poison row.
    t, rows = a.sized((len(picks), *a.shape[1:])), a.shape[0]
    return t, f"vector.shuffle {u}, {v} [{listed(picks)}] : {a}, {b}", lambda s: tabulate(
        t.shape, lambda p: None if (i := picks[p[0]]) < 0 else
        s[u if i < rows else v].at((i % rows, *p[1:])))


@op
def transpose(v, order):
    a = v.type
    need(a.kind in ("vector", "memref") and sorted(order) == [*range(len(a.shape))])
    t, inverse = a.sized(pick(a.shape, order)), [order.index(d) for d in range(len(order))]
    text = f"vector.transpose {v}, [{listed(order)}]"
    if a.kind == "memref":
        t = t._replace(layout=(layout(a)[0], *pick(layout(a)[1:], order)))
        text = f"memref.transpose {v} {affine_map(len(order), order)[11:-1]}"
    return t, f"{text} : {a} to {t}", lambda s: tabulate(
        pick(s[v].shape, order), lambda p: s[v].at(pick(p, inverse)))


@op
def broadcast(x, shape):
    a, t = x.type, vector(x.type.element, shape)
    added = len(shape) - len(a.shape)
    need(shape and added >= 0 and all(m in (1, n) for m, n in zip(a.shape, shape[added:])))
    return t, f"vector.broadcast {x} : {a} to {t}", lambda s: tabulate(
        shape, lambda p: s[x].at(map(operator.mod, p[added:], a.shape)))


@op
def shape_cast(v, shape):
    t = vector(v.type.element, shape)
    need(shape and v.type.kind == "vector" and math.prod(shape) == math.prod(v.type.shape))
    return t, f"vector.shape_cast {v} : {v.type} to {t}", lambda s: Array(shape, s[v].items)


@op
def step(size):
    t = vector("index", (size,))
    return t, f"vector.step : {t}", lambda s: Array((size,), [*range(size)])


@op
def mask(bounds, shape):
    t = vector("i1", shape)
    need_indices(t, bounds)
    if terms_in(bounds):
        need(len(terms_in(bounds)) == len(bounds))
        text = f"vector.create_mask {listed(bounds)}"
    else:
        need(not any(bounds) or all(0 < n <= size for n, size in zip(bounds, shape)))
        text = f"vector.constant_mask [{listed(bounds)}]"

    def run(s):
        need(all(s.item(bound) is not None for bound in terms_in(bounds)), Unsure)
        return tabulate(shape, lambda p: -all(map(operator.lt, p, s.numbers(bounds))))
    return t, f"{text} : {t}", run


@op
def reduce(name, v, start, dims, masks=()):
    """A vector.reduction if `dims` is None, and else a vector.multi_reduction."""
    need(name in KINDS)
    a, t, kind = v.type, start.type, KINDS[name]
    kept = [d for d in range(len(a.shape)) if d not in (dims or (0,))]
    need(a.kind == "vector" and not a.is_float and t == vector(a.element, pick(a.shape, kept)))
    need(len(a.shape) == 1 if dims is None else dims and sorted([*kept, *dims]) ==
         [*range(len(a.shape))])
    need(all(m.type == a.of("i1") and 1 not in a.shape for m in masks))
    text = (f"vector.reduction <{kind}>, {v}, {start} : {a} into {t}" if dims is None else
            f"vector.multi_reduction <{kind}>, {v}, {start} [{listed(dims)}] : {a} to {t}")

    def run(s):
        result = Array(t.shape, list(s[start].items))
        for p in grid(a.shape):
            need(all(s[m].at(p) is not None for m in masks), Unsure)
            if all(s[m].at(p) for m in masks):
                i = result.place(pick(p, kept))
                result.items[i] = integer(name, a.width, result.items[i], s[v].at(p))
        return result
    return t, f"vector.mask {masks[0]} {{ {text} }} : {a.of('i1')} -> {t}" if masks else text, run


def domain(shapes, maps, mismatch):
    sizes = {}
    for shape, dims in zip(shapes, maps):
        for size, d in zip(shape, dims):
            need(size is None or sizes.setdefault(d, size) == size, mismatch)
    return pick(sizes, sorted(sizes))


def loop_nest(operands, maps):
    """The attributes of an op in the manner of linalg, whose last operand is its output."""
    dims = sorted({d for each in maps for d in each})
    need(dims == [*range(len(dims))] and len(maps) == len(operands))
    need(all(len(set(m)) == len(m) == len(x.type.shape) for m, x in zip(maps, operands)))
    domain([x.type.shape for x in operands], maps, Invalid)
    kinds = listed('"parallel"' if d in maps[-1] else '"reduction"' for d in dims)
    return (f"{{indexing_maps = [{listed(affine_map(len(dims), m) for m in maps)}], "
            f"iterator_types = [{kinds}]}}")


def run_nest(values, maps, body):
    result = Array(values[-1].shape, list(values[-1].items))
    for p in grid(domain([v.shape for v in values], maps, Undefined)):
        items = [v.at(pick(p, dims)) for v, dims in zip([*values[:-1], result], maps)]
        result.items[result.place(pick(p, maps[-1]))] = body(*items)
    return result


@op
def contract(u, v, start, maps):
    t, attributes = start.type, loop_nest((u, v, start), maps)
    need(u.type.kind == v.type.kind == "vector" and set(maps[0]) ^ set(maps[1]) == set(maps[2]))
    need(set(maps[0]) & set(maps[1]) and not t.is_float)
    return (t, f"vector.contract {attributes} {u}, {v}, {start} : {u.type}, {v.type} into {t}",
            lambda s: run_nest([s[u], s[v], s[start]], maps, lambda a, b, c: integer(
                "addi", t.width, c, integer("muli", t.width, a, b))))


@op
def generic(a, b, out, maps, body):
    t, attributes = out.type, loop_nest((a, b, out), maps)
    need(body.type == t.scalar)
    parameters = listed(f"{p}: {p.type}" for p in body.arguments[0])
    return (t, f"linalg.generic {attributes} ins({a}, {b} : {a.type}, {b.type}) outs({out} : {t})"
            f" {{\n^body({parameters}):\n{body}\n}} -> {t}",
            lambda s: run_nest([s[a], s[b], s[out]], maps,
                               lambda *items: s.call(body, *map(scalar, items)).items[0]))


def box(t, offsets, sizes, strides):
    """The text of a slice of `t`, and a function that gives the places of its items."""
    need_indices(t, offsets, sizes, strides)
    for size, offset, count, stride in zip(t.shape, offsets, sizes, strides):
        offset, count = static(offset) or 0, 1 if static(count) is None else count
        need(offset >= 0 and count > 0 and stride > 0)
        need(size is None or offset + (count - 1) * stride < size)
        need(t.kind != "vector" or stride == 1)

    def places(s, whole):
        start, shape = s.numbers(offsets), s.numbers(sizes)
        need(min(shape) >= 0, Undefined)
        last = [i + max(n - 1, 0) * k for i, n, k in zip(start, shape, strides)]
        need(whole.has(start) and whole.has(last), Unsure if 0 in shape else Undefined)
        return tabulate(shape, lambda p: whole.place(
            [i + j * k for i, j, k in zip(start, p, strides)]))
    if t.kind == "vector":
        return f"offsets = [{listed(offsets)}], strides = [{listed(strides)}]", places
    return " ".join(f"[{listed(each)}]" for each in (offsets, sizes, strides)), places


@op
def cut(v, offsets, sizes, strides):
    a, t = v.type, v.type.sized(map(static, sizes))
    where, places = box(a, offsets, sizes, strides)
    if a.kind == "memref":
        offset, *steps = layout(a)
        offset = total([offset, *map(product, map(static, offsets), steps)])
        t = t._replace(layout=(offset, *map(product, steps, strides)))
    text = {"vector": f"vector.extract_strided_slice {v} {{{where}, sizes = [{listed(sizes)}]}}",
            "memref": f"memref.subview {v}{where}", "tensor": f"tensor.extract_slice {v}{where}"}

    def run(s):
        shape, items = places(s, s[v])
        return Array(shape, [s[v].items[i] for i in items])
    return t, f"{text[a.kind]} : {a} to {t}", run


@op
def paste(u, v, offsets, sizes, strides):
    t, (where, places) = v.type, box(v.type, offsets, sizes, strides)
    need(u.type == t.sized(map(static, sizes)))

    def run(s):
        (shape, targets), items = places(s, s[v]), list(s[v].items)
        need(shape == s[u].shape, Undefined)
        for i, item in zip(targets, s[u].items):
            items[i] = item
        return Array(s[v].shape, items)
    text = (f"vector.insert_strided_slice {u}, {v} {{{where}}}" if t.kind == "vector" else
            f"tensor.insert_slice {u} into {v}{where}")
    return t, f"{text} : {u.type} into {t}", run


@op
def dim(v, d):
    need(d.make is constant and 0 <= d.arguments[0] < len(v.type.shape))
    return INDEX, f"{v.type.kind}.dim {v}, {d} : {v.type}", lambda s: scalar(s[v].shape[s.item(d)])


def regrouped(value, shape):
    need(min(shape) >= 0 and math.prod(shape) == len(value.items), Undefined)
    need(max(shape) <= LARGEST, Unsure)
    return Array(shape, value.items)


@op
def expand(v, sizes):
    a, t = v.type, v.type.sized(map(static, sizes))
    # Stock MLIR cannot lower two dynamic sizes in a group.
    need(a.shape == (None,) and len(sizes) == 2 and t.shape.count(None) == 1)
    need(all(n is None or n > 0 for n in t.shape))
    if a.layout:
        t = t._replace(layout=(a.layout[0], product(t.shape[1], a.layout[1]), a.layout[1]))
    return (t, f"{a.kind}.expand_shape {v} [[0, 1]] output_shape [{listed(sizes)}] : {a} into {t}",
            lambda s: regrouped(s[v], s.numbers(sizes)))


@op
def collapse(v):
    need(len(v.type.shape) == 2 and not v.type.layout)
    t = v.type.sized([product(*v.type.shape)])
    return (t, f"{t.kind}.collapse_shape {v} [[0, 1]] : {v.type} into {t}",
            lambda s: Array((len(s[v].items),), s[v].items))


@op
def cast(v, shape):
    a, t = v.type, v.type.sized(shape)
    need(len(shape) == len(a.shape) and all(n is None or n > 0 for n in shape))
    need(all(m == n or None in (m, n) for m, n in zip(a.shape, shape)))
    t = t._replace(layout=a.layout and (None, *a.layout[1:]))

    def run(s):
        need(all(n in (None, m) for m, n in zip(s[v].shape, shape)), Undefined)
        return s[v]
    return t, f"{a.kind}.cast {v} : {a} to {t}", run


@op
def extract(v, position):
    need_indices(v.type, position)
    return (v.type.scalar, f"tensor.extract {v}[{listed(position)}] : {v.type}",
            lambda s: scalar(s[v].at(s.numbers(position))))


@op
def insert(x, v, position):
    need_indices(v.type, position)
    need(x.type == v.type.scalar)

    def run(s):
        items = list(s[v].items)
        items[s[v].place(s.numbers(position))] = s.item(x)
        return Array(s[v].shape, items)
    return v.type, f"tensor.insert {x} into {v}[{listed(position)}] : {v.type}", run


@op
def pad(v, low, high, body):
    a = v.type
    need_indices(a, low, high)
    need(body.type == a.scalar and all((static(n) or 0) >= 0 for n in low + high))
    t = a.sized(map(total, zip(a.shape, map(static, low), map(static, high))))

    def run(s):
        before, after = s.numbers(low), s.numbers(high)
        need(min(before + after) >= 0, Unsure)
        return tabulate([*map(sum, zip(before, s[v].shape, after))], lambda p: (
            s[v].at(q) if s[v].has(q := [*map(operator.sub, p, before)])
            else s.call(body, *map(scalar, p)).items[0]))
    parameters = listed(f"{p}: index" for p in body.arguments[0])
    return t, (f"tensor.pad {v} low[{listed(low)}] high[{listed(high)}] "
               f"{{\n^body({parameters}):\n{body}\n}} : {a} to {t}"), run


@op
def concat(u, v):
    need(len(u.type.shape) == len(v.type.shape) == 1)
    t = u.type.sized([total(u.type.shape + v.type.shape)])
    return (t, f"tensor.concat dim(0) {u}, {v} : ({u.type}, {v.type}) -> {t}",
            lambda s: Array((s[u].shape[0] + s[v].shape[0],), s[u].items + s[v].items))


@op
def generate(sizes, body):
    t = Type(body.type.element, "tensor", (None,) * len(body.arguments[0]))
    need_indices(t, sizes)
    parameters = listed(f"{p}: index" for p in body.arguments[0])
    return (t, f"tensor.generate {listed(sizes)} {{\n^body({parameters}):\n{body}\n}} : {t}",
            lambda s: tabulate(s.numbers(sizes), lambda p: s.call(body, *map(scalar, p)).items[0]))
