"""The ops that read and write memory, with their meanings by MLIR's documentation."""
from race_shaped import affine_map, layout, need_indices, pick, vector
from race_terms import Array, Undefined, Unsure, grid, listed, need, op


def access(m, start, t, dims, masks, in_bounds=None, offsets=None):
    """A function that gives the address of each lane of `t`, or None for one that is skipped.
    Dim d of `t` runs along `dims[d]` of `m`, or along none if that is -1."""
    need_indices(m.type, start)
    need(m.type.kind == "memref" and m.type.element == t.element and len(dims) == len(t.shape))
    used = sorted(d for d in dims if d != -1)
    need(len(set(used)) == len(used) and all(0 <= d < len(start) for d in used))
    order = [dims.index(d) for d in used]  # A mask has its dims in the memref's order.
    need(all(k.type == vector("i1", pick(t.shape, order)) for k in masks))
    need(in_bounds is not None or not t.kind or layout(m.type)[-1] == 1)
    checked = [d for d, sure in zip(dims, in_bounds or ()) if not sure]

    def address(s, first, p):
        position = [i + (p[dims.index(d)] if d in dims else 0) for d, i in enumerate(first)]
        is_on = all(s[k].at(pick(p, order)) for k in masks)
        if in_bounds is not None:
            # Stock MLIR checks no lower bound, and a skipped lane may or may not break a promise.
            need(all(position[d] >= 0 for d in checked), Unsure)
            is_on &= all(position[d] < s[m].shape[d] for d in checked)
            need(is_on or all(d in checked or 0 <= i < s[m].shape[d]
                              for d, i in enumerate(position)), Unsure)
        if offsets and is_on:
            need(s[offsets].at(p) is not None, Undefined)
            position[-1] = first[-1] + s[offsets].at(p)
            need(abs(position[-1]) < 2**31, Unsure)  # The sum may wrap back into bounds.
        return s[m].at(position) if is_on else None

    def addresses(s):
        need(all(None not in s[k].items for k in masks), Undefined)
        return [address(s, s.numbers(start), p) for p in grid(t.shape)]
    return addresses


def reading(t, addresses, fill=None):
    return lambda s: Array(t.shape, [
        s[fill].items[i if fill.type.kind else 0] if a is None else s.machine.heap[a]
        for i, a in enumerate(addresses(s))])


def writing(x, addresses):
    def run(s):
        for a, item in zip(addresses(s), s[x].items):
            if a is not None:
                s.machine.heap[a] = item
    return run


def last_dims(m, t):
    need(len(t.shape) <= len(m.type.shape))
    return tuple(range(len(m.type.shape) - len(t.shape), len(m.type.shape)))


@op
def load(m, start, shape=()):
    t = vector(m.type.element, shape)
    text = f"load {m}[{listed(start)}] : {m.type}"
    return (t, f"vector.{text}, {t}" if shape else f"memref.{text}",
            reading(t, access(m, start, t, last_dims(m, t), ())))


@op
def store(x, m, start):
    t, text = x.type, f"store {x}, {m}[{listed(start)}] : {m.type}"
    return (None, f"vector.{text}, {t}" if t.kind else f"memref.{text}",
            writing(x, access(m, start, t, last_dims(m, t), ())))


@op
def maskedload(m, start, k, fill):
    t = fill.type
    return (t, f"vector.maskedload {m}[{listed(start)}], {k}, {fill} : {m.type}, {k.type}, {t}"
            f" into {t}", reading(t, access(m, start, t, (len(start) - 1,), (k,)), fill))


@op
def maskedstore(x, m, start, k):
    return (None, f"vector.maskedstore {m}[{listed(start)}], {k}, {x} : {m.type}, {k.type}, "
            f"{x.type}", writing(x, access(m, start, x.type, (len(start) - 1,), (k,))))


@op
def gather(m, start, offsets, k, fill):
    t = fill.type
    need(offsets.type == t.of("index"))
    return (t, f"vector.gather {m}[{listed(start)}] [{offsets}], {k}, {fill} : {m.type}, "
            f"{offsets.type}, {k.type}, {t} into {t}",
            reading(t, access(m, start, t, (len(start) - 1,), (k,), None, offsets), fill))


def transfer(start, dims, in_bounds, masks):
    need(dims and len(in_bounds) == len(dims) and max(dims) >= 0)
    need(all(sure or d >= 0 for d, sure in zip(dims, in_bounds)))
    return (f"{''.join(f', {k}' for k in masks)} {{in_bounds = {str([*in_bounds]).lower()}, "
            f"permutation_map = {affine_map(len(start), dims)}}}")


@op
def read(m, start, shape, dims, in_bounds, fill, masks=()):
    t = vector(fill.type.element, shape)
    need(not fill.type.kind)
    return (t, f"vector.transfer_read {m}[{listed(start)}], {fill}"
            f"{transfer(start, dims, in_bounds, masks)} : {m.type}, {t}",
            reading(t, access(m, start, t, dims, masks, in_bounds), fill))


@op
def write(x, m, start, dims, in_bounds, masks=()):
    need(-1 not in dims)
    return (None, f"vector.transfer_write {x}, {m}[{listed(start)}]"
            f"{transfer(start, dims, in_bounds, masks)} : {x.type}, {m.type}",
            writing(x, access(m, start, x.type, dims, masks, in_bounds)))
