"""Random views of tensors, each with the elements that it must have."""
import math

from program import dense, flatten, indices, listed, shaped


class Tensor:
    def __init__(self, value, shape, static, element_at):
        self.value, self.shape, self.static = value, list(shape), list(static)
        self.elements = [element_at(index) for index in indices(shape)]
        self.rank = len(self.shape)
        self.type = shaped("tensor", [n if known else "?" for n, known
                                      in zip(shape, static)], "i32")

    def at(self, index):
        return self.elements[flatten(index, self.shape)]


def some_static(p, shape):
    return [p.chance() for _ in shape]


def sizes_of(p, shape, static):
    return listed(n if known else p.index(n, is_size=True)
                  for n, known in zip(shape, static))


def dynamic_sizes(p, shape, static):
    return listed(p.index(n) for n, known in zip(shape, static) if not known)


def view(p, shape, static, element_at, text):
    """`text` is the op, with RESULT for its type."""
    result = Tensor(None, shape, static, element_at)
    result.value = p.op(text.replace("RESULT", result.type))
    return result


def empty(p, shape, static):
    return view(p, shape, static, lambda _: 0,
                f"tensor.empty({dynamic_sizes(p, shape, static)}) : RESULT")


def source(p, shape=None, static=None):
    if shape is None:
        shape = [0 if p.chance(0.03) else p.random.choice([1, 1, 2, 3, 4, 6])
                 for _ in range(p.random.choice([0, 1, 1, 2, 2, 3, 3]))]
    start = p.random.randrange(1000) * 1000
    result = Tensor(None, shape, static or some_static(p, shape),
                    lambda index: start + flatten(index, shape))
    literal = dense(result.elements, shape) if result.elements else ""
    result.value = p.argument(f"dense<{literal}>",
                              shaped("tensor", shape, "i32"), result.type)
    return result


def reshaped(p, t, shape, static, text, groups=None):
    result = view(p, shape, static,
                  lambda index: t.elements[flatten(index, shape)], text)
    result.groups = groups
    return result


def expand(p, t):
    shape, static, groups = [], [], []
    for size, known in zip(t.shape, t.static):
        factors = p.split(size, p.random.choice([1, 1, 2, 2, 3, 4]))
        flags = [known or p.stock_runs_it or p.chance() for _ in factors]
        if not known:
            # Stock divides by the static sizes of a group.
            flags[factors.index(max(factors) if size else 0)] = False
        groups.append(list(range(len(shape), len(shape) + len(factors))))
        shape, static = shape + factors, static + flags
    if not t.shape:
        shape = [1] * p.random.randint(1, 3)
        static = [True] * len(shape)
    if not t.rank < len(shape) <= 6:
        return t
    return reshaped(p, t, shape, static,
                    f"tensor.expand_shape {t.value} {groups} output_shape "
                    f"[{sizes_of(p, shape, static)}] : {t.type} into RESULT", groups)


def unit_dim(p, t):
    """`t` with a dim of 1 in front."""
    if not t.rank:
        return t
    shape, static = [1, *t.shape], [True, *t.static]
    groups = [[0, 1], *([d] for d in range(2, len(shape)))]
    return reshaped(p, t, shape, static,
                    f"tensor.expand_shape {t.value} {groups} output_shape "
                    f"[{sizes_of(p, shape, static)}] : {t.type} into RESULT", groups)


def collapse(p, t):
    groups = []
    for dim in range(t.rank):
        if not groups or p.chance(0.4):
            groups.append([])
        groups[-1].append(dim)
    if all(t.static) and set(t.shape) == {1} and p.chance():
        groups = []
    if len(groups) == t.rank:
        return t
    return reshaped(p, t, [math.prod(t.shape[d] for d in g) for g in groups],
                    [all(t.static[d] for d in g) for g in groups],
                    f"tensor.collapse_shape {t.value} {groups} : {t.type} "
                    "into RESULT", groups)


def reshape(p, t):
    shape = p.split(math.prod(t.shape), p.random.randint(1, 3))
    element = p.random.choice(["index", "i32"])
    extents = shaped("tensor", [len(shape)], element)
    value = p.argument(f"dense<{shape}>", extents)
    return reshaped(p, t, shape, some_static(p, shape),
                    f"tensor.reshape {t.value}({value}) : ({t.type}, {extents})"
                    " -> RESULT")


def cast(p, t):
    value, known = t.value, t.type
    if p.chance(0.2) and not p.stock_runs_it:
        known = "tensor<*xi32>"
        value = p.op(f"tensor.cast {value} : {t.type} to {known}")
    return reshaped(p, t, t.shape, some_static(p, t.shape),
                    f"tensor.cast {value} : {known} to RESULT")


class Window:
    """The offsets, sizes and strides of a random slice of `t`."""

    def __init__(self, p, t):
        self.offsets, self.sizes, self.strides = [], [], []
        for size in t.shape:
            offset = p.random.randrange(size)
            stride = p.random.choice([1, 1, 2, 3] + [-1] * (not p.stock_runs_it))
            room = (size - 1 - offset) // stride if stride > 0 else offset
            self.offsets.append(offset)
            self.strides.append(stride)
            self.sizes.append(p.random.choice([1, room + 1, room + 1]))
        static = some_static(p, self.sizes)
        self.kept = [d for d, size in enumerate(self.sizes)
                     if not (static[d] and size == 1 and p.chance())]
        self.shape = [self.sizes[d] for d in self.kept]
        self.static = [static[d] for d in self.kept]
        self.text = (f"[{listed(map(p.mixed, self.offsets))}] "
                     f"[{sizes_of(p, self.sizes, static)}] "
                     f"[{listed(map(p.mixed, self.strides))}]")

    def locate(self, index):
        steps = dict(zip(self.kept, index))
        return tuple(offset + steps.get(d, 0) * stride for d, (offset, stride)
                     in enumerate(zip(self.offsets, self.strides)))


def extract_slice(p, t):
    if not t.elements or not t.rank:
        return t
    return slice_at(p, t, Window(p, t))


def slice_at(p, t, w):
    return view(p, w.shape, w.static, lambda index: t.at(w.locate(index)),
                f"tensor.extract_slice {t.value}{w.text} : {t.type} to RESULT")


def insert_slice(p, t):
    if not t.elements or not t.rank:
        return t
    w = Window(p, t)
    return insert_at(p, t, w, source(p, w.shape, w.static))


def insert_at(p, t, w, part):
    placed = {w.locate(index): part.at(index) for index in indices(w.shape)}
    return view(p, t.shape, t.static, lambda i: placed.get(i, t.at(i)),
                f"tensor.insert_slice {part.value} into {t.value}{w.text} : "
                f"{part.type} into RESULT")


def pad(p, t):
    if not t.rank:
        return t
    low, high = ([p.random.choice([0, 0, 1, 2]) for _ in t.shape]
                 for _ in range(2))
    static = [known and p.chance(0.7) for known in t.static]
    block = [next(p.names) for _ in t.shape]
    filler = next(p.names)
    is_uniform = p.stock_runs_it and p.chance()
    fill = ("arith.constant 8 : i32" if is_uniform else
            f"arith.index_cast {block[-1]} : index to i32")

    def element_at(index):
        inner = [i - before for i, before in zip(index, low)]
        inside = all(0 <= i < n for i, n in zip(inner, t.shape))
        return t.at(inner) if inside else 8 if is_uniform else index[-1]

    return view(p, map_sum(t.shape, low, high), static, element_at,
                f"tensor.pad {t.value} low[{sizes_of(p, low, static)}] "
                f"high[{sizes_of(p, high, static)}] {{\n"
                f"^bb0({listed(f'{b}: index' for b in block)}):\n"
                f"{filler} = {fill}\n"
                f"tensor.yield {filler} : i32\n}} : {t.type} to RESULT")


def map_sum(*lists):
    return [sum(items) for items in zip(*lists)]


def concat(p, t):
    if not t.rank:
        return t
    axis = p.random.randrange(t.rank)

    def along(items, item):
        return [item if d == axis else old for d, old in enumerate(items)]

    parts = [t] + [source(p, along(t.shape, p.random.randint(0, 3)))
                   for _ in range(p.random.randint(0, 2))]
    p.random.shuffle(parts)
    owners = [(part, i) for part in parts for i in range(part.shape[axis])]

    def element_at(index):
        part, i = owners[index[axis]]
        return part.at(along(index, i))

    return view(p, along(t.shape, len(owners)), some_static(p, t.shape),
                element_at,
                f"tensor.concat dim({axis}) {listed(x.value for x in parts)} : "
                f"({listed(x.type for x in parts)}) -> RESULT")


def transpose(p, t):
    if not t.rank:
        return t
    order = p.permutation(t.rank)
    init = empty(p, [t.shape[d] for d in order], [t.static[d] for d in order])
    return view(p, init.shape, init.static,
                lambda i: t.at([i[order.index(d)] for d in range(t.rank)]),
                f"linalg.transpose ins({t.value} : {t.type}) "
                f"outs({init.value} : RESULT) permutation = {order}")


def broadcast(p, t):
    dim = p.random.randint(0, t.rank)
    init = empty(p, t.shape[:dim] + [p.random.randint(1, 3)] + t.shape[dim:],
                 t.static[:dim] + [p.chance()] + t.static[dim:])
    return view(p, init.shape, init.static,
                lambda index: t.at(index[:dim] + index[dim + 1:]),
                f"linalg.broadcast ins({t.value} : {t.type}) "
                f"outs({init.value} : RESULT) dimensions = [{dim}]")


def tiling(p, rank, tiled, tiles, static):
    """An order of the outer dims, and the attributes of a pack or unpack."""
    order = p.permutation(rank) if p.chance() else None
    sizes = [n if known else p.argument(n, "index") for n, known in zip(tiles, static)]
    return order or list(range(rank)), (
        f"outer_dims_perm = {order} " * bool(order) +
        f"inner_dims_pos = {tiled} inner_tiles = [{listed(sizes)}]")


def pack(p, t):
    if not 0 < t.rank <= 3 or p.stock_runs_it:
        return t
    tiled = p.permutation(t.rank)[:p.random.randint(1, t.rank)]
    tiles = [p.random.randint(1, 3) for _ in tiled]
    static = some_static(p, tiles)
    order, text = tiling(p, t.rank, tiled, tiles, static)
    tile = dict(zip(tiled, tiles))
    init = empty(p, [-(-t.shape[d] // tile.get(d, 1)) for d in order] + tiles,
                 [t.static[d] and dict(zip(tiled, static)).get(d, True)
                  for d in order] + static)
    if any(t.shape[d] % tile[d] for d in tiled) or p.chance():
        text = f"padding_value({p.argument(-7, 'i32')} : i32) {text}"

    def element_at(index):
        inner = dict(zip(tiled, index[t.rank:]))
        place = [index[order.index(d)] * tile.get(d, 1) + inner.get(d, 0)
                 for d in range(t.rank)]
        return t.at(place) if all(map(int.__lt__, place, t.shape)) else -7

    return view(p, init.shape, init.static, element_at,
                f"linalg.pack {t.value} {text} into {init.value} : {t.type} "
                "-> RESULT")


def unpack(p, t):
    if t.rank < 2 or not t.elements or p.stock_runs_it:
        return t
    rank = t.rank - p.random.randint(1, t.rank // 2)
    tiled = p.permutation(rank)[:t.rank - rank]
    order, text = tiling(p, rank, tiled, t.shape[rank:], t.static[rank:])
    tile = dict(zip(tiled, t.shape[rank:]))
    init = empty(p, [t.shape[order.index(d)] * tile.get(d, 1) -
                     p.random.randrange(tile.get(d, 1)) for d in range(rank)],
                 [False] * rank)
    return view(p, init.shape, init.static,
                lambda i: t.at([i[d] // tile.get(d, 1) for d in order] +
                               [i[d] % tile[d] for d in tiled]),
                f"linalg.unpack {t.value} {text} into {init.value} : {t.type} "
                "-> RESULT")


def splat(p):
    shape = [p.random.randint(1, 4) for _ in range(p.random.randint(1, 2))]
    static = [p.stock_runs_it or p.chance() for _ in shape]
    sizes = "" if all(static) else f"[{dynamic_sizes(p, shape, static)}]"
    return view(p, shape, static, lambda _: 5,
                f"tensor.splat {p.argument(5, 'i32')}{sizes} : RESULT")


def from_elements(p):
    shape = [p.random.randint(1, 3) for _ in range(p.random.randint(0, 2))]
    elements = listed(p.argument(i, "i32") for i in range(math.prod(shape)))
    return view(p, shape, [True] * len(shape), lambda i: flatten(i, shape),
                f"tensor.from_elements {elements} : RESULT")


def insert(p, t):
    if not t.elements:
        return t
    place = p.random.choice(indices(t.shape))
    return view(p, t.shape, t.static, lambda i: -3 if i == place else t.at(i),
                f"tensor.insert {p.argument(-3, 'i32')} into {t.value}"
                f"[{listed(map(p.index, place))}] : RESULT")
