"""Random programs that read through chains of views."""
import views
from program import dense, indices, listed, shaped, vector

RESHAPES = [views.expand, views.collapse]
VIEWS = RESHAPES * 2 + [
    views.reshape, views.cast, views.extract_slice, views.insert_slice,
    views.pad, views.concat, views.transpose, views.broadcast, views.pack,
    views.unpack]


def chain(p, t, choices, longest):
    for _ in range(p.random.randint(1, longest)):
        if len(t.elements) < 400:
            t = p.random.choice(choices)(p, t)
    return t


def check_sizes(p, t):
    for dim, size in enumerate(t.shape):
        position = p.index(dim)
        p.check(p.op(f"tensor.dim {t.value}, {position} : {t.type}"), "index",
                size)


def check_in_loop(p, t):
    """Reads along one dim in a loop, which never runs if `t` is empty."""
    axis = t.shape.index(0) if 0 in t.shape else p.random.randrange(t.rank)
    place = [p.random.randrange(max(size, 1)) for size in t.shape]
    at = list(map(p.index, place))
    count = p.op(f"tensor.dim {t.value}, {p.constant(axis)} : {t.type}")
    at[axis] = next(p.names)
    kind = p.random.choice(["scf", "affine", "linalg"])
    if kind == "scf":
        p.body.append(f"scf.for {at[axis]} = {p.constant(0)} to {count} step "
                      f"{p.constant(1)} {{")
    elif kind == "affine":
        p.body.append(f"affine.for {at[axis]} = 0 to {count} {{")
    else:
        buffer = p.op(f"memref.alloca({count}) : memref<?xi32>")
        p.body += ["linalg.generic {indexing_maps = [affine_map<(i) -> (i)>], "
                   f'iterator_types = ["parallel"]}} outs({buffer} : '
                   f"memref<?xi32>) {{\n^bb0({next(p.names)}: i32):",
                   f"{at[axis]} = linalg.index 0 : index"]
    element = p.op(f"tensor.extract {t.value}[{listed(at)}] : {t.type}")
    p.body += [f"vector.print {element} : i32",
               f"linalg.yield {element} : i32 }}" if kind == "linalg" else "}"]
    for place[axis] in range(t.shape[axis]):
        p.expected.append(str(t.at(place)))


def check_reads(p, t):
    check_sizes(p, t)
    places = indices(t.shape)
    for place in p.random.sample(places, min(len(places), 4)):
        at = listed(map(p.index, place))
        p.check(p.op(f"tensor.extract {t.value}[{at}] : {t.type}"), "i32",
                t.at(place))
    if t.rank:
        check_in_loop(p, t)


def reshape_chain(p):
    check_reads(p, chain(p, views.source(p), RESHAPES, 5))


def view_chain(p):
    start = p.random.choice([views.source] * 6 +
                            [views.splat, views.from_elements])
    check_reads(p, chain(p, start(p), VIEWS, 5))


def check_whole(p, t):
    """Reads `t` behind a barrier, which makes the rules keep the whole tensor."""
    t.value = p.op(f"builtin.unrealized_conversion_cast {t.value} : {t.type} to "
                   f"{t.type}")
    check_reads(p, t)


def composed(p):
    """Pairs of reshapes, with slices or inserts between them."""
    between = p.random.choice([views.extract_slice, views.insert])
    # No rule reads through an insert, so the views before it stay.
    p.stock_runs_it |= between is views.insert
    check_whole(p, chain(p, views.source(p), RESHAPES * 2 + [between] * 2, 4))


class Transfer:
    """A random read or write of `t`, often a box that a rule can move."""

    def __init__(self, p, t, broadcasts, masked=None):
        """With `masked`, the probability of a mask, it spares stock MLIR nothing."""
        is_whole = masked is not None and t.rank and p.chance(0.4)
        count = p.random.randint(min(t.rank, 1), min(t.rank, 3))
        self.dims = list(range(t.rank - count, t.rank))
        if p.chance(0.3):
            self.dims = p.permutation(t.rank)[:count]
        if broadcasts and self.dims and p.chance(0.2):
            self.dims.insert(p.random.randint(0, count), None)
        self.start = [p.random.randrange(size) for size in t.shape]
        if is_whole:
            self.start = [0] * t.rank
            self.dims = list(range(p.random.choice([0, 0, t.shape[0] == 1 < t.rank]), t.rank))
        self.shape, in_bounds = [], []
        for dim in self.dims:
            size = 2 if dim is None else t.shape[dim]
            length = min(p.random.choice([1, 2, size, size, size + 1]), 12)
            if is_whole:
                length = size
            elif dim is not None and p.chance(0.7):
                self.start[dim] -= self.start[dim] % length
            self.shape.append(length)
            in_bounds.append(dim is None or
                             self.start[dim] + length <= size and p.chance(0.8))
        self.type = shaped("vector", self.shape, "i32")
        results = listed("0" if d is None else f"d{d}" for d in self.dims)
        self.attributes = (
            f"{{in_bounds = {str(in_bounds).lower()}, permutation_map = "
            f"affine_map<({listed(f'd{d}' for d in range(t.rank))}) -> "
            f"({results})>}}")
        index = p.constant if is_whole and p.chance(0.7) else p.index
        self.at = f"{t.value}[{listed(map(index, self.start))}]"

        # A mask goes by tensor dim.
        moving = sorted(d for d in self.dims if d is not None)
        lengths = [self.shape[self.dims.index(d)] for d in moving]
        self.mask, limits = "", lengths
        self.mask_type = vector(lengths, "i1")
        # Stock bufferization ignores the mask operand of a write that starts at 0.
        if moving and self.dims == moving and (
                p.chance(masked) if masked is not None else
                p.chance(0.3) and (broadcasts or any(self.start))):
            limits = [p.random.randint(0, n) for n in lengths]
            self.mask = ", " + p.op(
                f"vector.create_mask {listed(map(p.index, limits))} : {self.mask_type}")
        self.is_wrapped = bool(self.mask) and masked is not None and p.chance(0.4)
        self.ends = list(t.shape)
        for dim, limit in zip(moving, limits):
            self.ends[dim] = min(t.shape[dim], self.start[dim] + limit)

    def text(self, operands, types, result):
        """The op, with its mask as an operand or around it."""
        if not self.is_wrapped:
            return f"{operands}{self.mask} {self.attributes} : {types}"
        return (f"vector.mask {self.mask[2:]} {{ {operands} {self.attributes} : {types} }} : "
                f"{self.mask_type} -> {result}")

    def places(self):
        """Where each lane is in the tensor, or None if it is off."""
        for lane in indices(self.shape):
            steps = dict(zip(self.dims, lane))
            place = tuple(i + steps.get(d, 0) for d, i in enumerate(self.start))
            yield place if all(map(int.__lt__, place, self.ends)) else None


def transfer_read(p, t, read):
    """The vector, and its lanes."""
    value = p.op(read.text(f"vector.transfer_read {read.at}, {p.argument(-1, 'i32')}",
                           f"{t.type}, {read.type}", read.type))
    return value, [-1 if place is None else t.at(place) for place in read.places()]


def check_transfer_read(p, t):
    read = Transfer(p, t, broadcasts=True)
    value, lanes = transfer_read(p, t, read)
    if not read.shape:
        value = p.op(f"vector.extract {value}[] : i32 from {read.type}")
    p.check_vector(value, read.shape, lanes)


def written(p, t, write, value=None, lanes=None):
    if value is None:
        lanes = [-2 - i for i in range(len(indices(write.shape)))]
        value = p.argument(f"dense<{dense(lanes, write.shape)}>", write.type)
    placed = dict(zip(write.places(), lanes))
    return views.view(
        p, t.shape, t.static, lambda index: placed.get(index, t.at(index)),
        write.text(f"vector.transfer_write {value}, {write.at}", f"{write.type}, RESULT",
                   "RESULT"))


def copied_under_mask(p, t, into):
    """`into`, with a masked read of `t` written to the same place without a mask."""
    if not t.rank:
        return t
    transfer = Transfer(p, t, broadcasts=False, masked=1)
    value, lanes = transfer_read(p, t, transfer)
    transfer.at = transfer.at.replace(t.value + "[", into.value + "[")
    transfer.mask, transfer.is_wrapped, transfer.ends = "", False, t.shape
    return written(p, into, transfer, value, lanes)


def transfers(p):
    p.stock_runs_it = True
    shape = [p.random.choice([1, 2, 4, 6]) for _ in range(p.random.randint(0, 3))]
    t = chain(p, views.source(p, shape, [p.chance(0.8) for _ in shape]),
              RESHAPES, 2)
    if p.chance(0.6):
        check_transfer_read(p, t)
        return
    write = Transfer(p, t, broadcasts=False)
    # It also takes some other writes at 0 for writes of the whole tensor.
    while not any(write.start) and write.dims != list(range(t.rank)):
        write = Transfer(p, t, broadcasts=False)
        if t.rank > 3 and set(t.shape) == {1}:
            return
    check_whole(p, written(p, t, write))
