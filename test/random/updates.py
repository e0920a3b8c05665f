"""Random programs in which buffers matter: views and reads among updates in place."""
import contextlib

import tensors
import views
from program import dense, flatten, indices, listed, shaped

CLOBBER = """func.func private @clobber(%m: memref<?xi32>) {
  %junk = arith.constant -77 : i32
  linalg.fill ins(%junk : i32) outs(%m : memref<?xi32>)
  return
}
"""
ALIASES = [views.expand, views.expand, views.collapse, views.collapse, views.extract_slice,
           views.extract_slice, views.cast, views.reshape]
COPIES = [views.pad, views.pad, views.concat, views.transpose, views.broadcast]


def copies(p):
    return COPIES + [generate] * 5 * p.generates


def generate(p, t):
    """A `tensor.generate` that reads `t`, and so may read it as late as it is read itself."""
    *counters, element, more = (next(p.names) for _ in range(t.rank + 2))
    return views.view(
        p, t.shape, t.static, lambda index: 2 * t.at(index),
        f"tensor.generate {views.dynamic_sizes(p, t.shape, t.static)} {{\n"
        f"^bb0({listed(f'{counter}: index' for counter in counters)}):\n"
        f"{element} = tensor.extract {t.value}[{listed(counters)}] : {t.type}\n"
        f"{more} = arith.addi {element}, {element} : i32\ntensor.yield {more} : i32\n}} : RESULT")


def small_source(p, static=0.8):
    shape = [p.random.choice([1, 2, 2, 3, 4, 4, 6]) for _ in range(p.random.randint(1, 3))]
    return views.source(p, shape, [p.chance(static) for _ in shape])


def same_type(p, t, element_at, text):
    return views.view(p, t.shape, t.static, element_at, text)


def fill(p, t):
    return same_type(p, t, lambda _: -5, f"linalg.fill ins({p.argument(-5, 'i32')} : i32) "
                     f"outs({t.value} : RESULT) -> RESULT")


def double(p, t):
    text = (f"arith.addi {t.value}, {t.value} : RESULT" if p.chance(0.3) else
            f"linalg.add ins({t.value}, {t.value} : RESULT, RESULT) outs({t.value} : RESULT) "
            "-> RESULT")
    return same_type(p, t, lambda index: 2 * t.at(index), text)


def materialize(p, t):
    new = views.source(p, t.shape, t.static)
    return same_type(p, t, new.at, f"bufferization.materialize_in_destination {new.value} in "
                     f"{t.value} : (RESULT, RESULT) -> RESULT")


def write(p, t, masked=0.3):
    return tensors.written(p, t, tensors.Transfer(p, t, broadcasts=False, masked=masked))


class Scene:
    """The tensors that a program may still use, the newest last."""

    def __init__(self, p, tensors_in_use):
        self.p, self.live = p, list(tensors_in_use)
        # The values whose buffer each of them may share.
        self.shares = {}
        # How likely an old version is never to be used again.
        self.forgets = 0.85

    def pick(self):
        back = min(int(self.p.random.expovariate(0.6)), len(self.live) - 1)
        return self.live[-1 - back]

    def add(self, t, sharing=None):
        if sharing:
            self.shares[t.value] = {sharing.value, *self.shares.get(sharing.value, ())}
        if t not in self.live and t.rank and 0 < len(t.elements) <= 100:
            self.live.append(t)
        return t

    def view(self, t=None):
        t = t or self.pick()
        make = self.p.random.choice(ALIASES + copies(self.p) + [views.insert_slice])
        return self.add(make(self.p, t), None if make in copies(self.p) else t)

    def read(self):
        p, t = self.p, self.pick()
        if p.chance(0.15):
            tensors.check_transfer_read(p, t)
            return
        place = p.random.choice(indices(t.shape))
        p.check(p.op(f"tensor.extract {t.value}[{listed(map(p.index, place))}] : {t.type}"),
                "i32", t.at(place))

    def look(self, at=None):
        """Some views and reads."""
        for _ in range(self.p.random.randint(0, 2)):
            self.view(at if at and at.rank and self.p.chance(0.7) else None)
        for _ in range(self.p.random.randint(0, 1)):
            self.read()

    def retire(self, t, aliases):
        """Stops using `t`, and with the probability `aliases` each of its aliases."""
        kept = [other for other in self.live if other is not t and not (
            t.value in self.shares.get(other.value, ()) and self.p.chance(aliases))]
        self.live = kept or self.live

    def update(self, t, depth=0):
        """A new version of `t` that stock MLIR can compute in its buffer."""
        p = self.p
        self.look(t)
        nested = [self.in_slice, self.in_reshape] * 2 + [self.in_branch]
        if t.rank and depth < 2 and p.chance(0.6):
            new = p.random.choice(nested)(t, depth + 1)
        elif not t.rank:
            new = views.insert(p, t)
        else:
            new = p.random.choice([views.insert, views.insert, views.insert_slice, fill, double,
                                   write, write] + [materialize] * p.chance(0.4))(p, t)
        self.add(new, t)
        self.shares[new.value] = set()
        if p.chance(self.forgets):
            self.retire(t, aliases=0.6)
        for _ in range(p.random.randint(0, 2)):
            self.read()
        return new

    def in_slice(self, t, depth):
        window = views.Window(self.p, t)
        part = self.update(self.add(views.slice_at(self.p, t, window), t), depth)
        return views.insert_at(self.p, t, window, part)

    def in_reshape(self, t, depth):
        p = self.p
        make = p.random.choice([views.expand, views.collapse])
        inner = make(p, t)
        if inner is t:
            return self.update(t, depth)
        new = self.update(self.add(inner, t), depth)
        if make is views.expand:
            text = f"tensor.collapse_shape {new.value} {inner.groups} : {new.type} into RESULT"
        else:
            text = (f"tensor.expand_shape {new.value} {inner.groups} output_shape "
                    f"[{views.sizes_of(p, t.shape, t.static)}] : {new.type} into RESULT")
        return views.reshaped(p, new, t.shape, t.static, text)

    @contextlib.contextmanager
    def region(self, runs=True):
        outside, printed = list(self.live), len(self.p.expected)
        yield
        self.live = outside
        if not runs:
            del self.p.expected[printed:]

    def in_branch(self, t, depth):
        p, taken, results = self.p, self.p.chance(), []
        value = p.op(f"scf.if {p.argument(int(taken), 'i1')} -> {t.type} {{")
        for runs, end in (taken, "} else {"), (not taken, "}"):
            with self.region(runs):
                self.look(t)
                results.append(self.update(t, depth) if p.chance(0.7) else t)
                p.body += [f"scf.yield {results[-1].value} : {t.type}", end]
        return views.Tensor(value, t.shape, t.static, results[not taken].at)

    def in_loop(self, t):
        """Generates the same body for each trip, to learn what that trip computes."""
        p, trips = self.p, self.p.random.randint(1, 3)
        counter, carried = next(p.names), next(p.names)
        value = p.op(f"scf.for {counter} = {p.constant(0)} to {p.index(trips)} step "
                     f"{p.constant(1)} iter_args({carried} = {t.value}) -> {t.type} {{")
        self.retire(t, aliases=0.8)
        self.forgets = 1
        start, now = p.snapshot(), t
        for _ in range(trips):
            p.restore(start)
            with self.region():
                now = self.add(views.Tensor(carried, t.shape, t.static, now.at))
                for _ in range(p.random.randint(1, 2)):
                    now = self.update(now)
                self.look(now)
        p.body += [f"scf.yield {now.value} : {t.type}", "}"]
        return self.add(views.Tensor(value, t.shape, t.static, now.at))

    def finish(self, *results):
        for _ in range(self.p.random.randint(1, 2)):
            self.read()
        for t in results:
            if self.p.chance(0.8):
                self.p.give(t)


def in_place(p):
    scene = Scene(p, [small_source(p) for _ in range(p.random.randint(1, 2))])
    for _ in range(p.random.randint(1, 2)):
        t = scene.update(scene.pick())
    scene.look()
    scene.finish(t)


def loops(p):
    scene = Scene(p, [small_source(p), small_source(p)])
    scene.look()
    t = scene.in_loop(scene.pick())
    scene.look()
    scene.finish(t)


def buffers(p):
    count = p.random.choice([4, 6, 8, 12])
    kind, lent = f"memref<{count}xi32>", p.chance(0.3)
    lines = p.setup if lent or p.chance() else p.body
    memory, other = (p.op(f"memref.alloc() : {kind}", lines) for _ in range(2))
    t = views.Tensor(None, [count], [True], lambda index: 100 + index[0])
    values = p.op(f"arith.constant dense<{t.elements}> : {t.type}", lines)
    lines.append(f"bufferization.materialize_in_destination {values} in writable {memory} : "
                 f"({t.type}, {kind}) -> ()")
    t.value = p.op(f"bufferization.to_tensor {memory} restrict {'writable' * p.chance()} : "
                   f"{kind} to {t.type}", lines if lent else p.body)
    if lines is p.setup:
        p.arguments += [(memory, kind), (other, kind)] + [(t.value, t.type)] * lent

    def store(target):
        junk = p.argument(-9, "i32")
        for i in range(count):
            p.body.append(f"memref.store {junk}, {target}[{p.constant(i)}] : {kind}")

    def through_cast(target):
        return p.op(f"memref.cast {target} : {kind} to memref<?xi32>")

    p.helpers[CLOBBER] = True
    changes = [
        store,
        lambda m: p.body.append(f"linalg.fill ins({p.argument(-9, 'i32')} : i32) "
                                f"outs({through_cast(m)} : memref<?xi32>)"),
        lambda m: p.body.append(f"func.call @clobber({through_cast(m)}) : (memref<?xi32>) -> ()"),
        lambda m: p.body.append(
            f"bufferization.materialize_in_destination {views.source(p, [count], [True]).value} "
            f"in writable {m} : ({t.type}, {kind}) -> ()"),
    ]
    scene = Scene(p, [t])
    for _ in range(p.random.randint(1, 3)):
        scene.look()
        if p.chance(0.3):
            p.random.choice(changes)(other)
    copy = scene.add(p.random.choice(copies(p))(p, scene.pick()))
    scene.live.append(copy)
    scene.look()
    if p.chance(0.8):
        scene.retire(t, aliases=1)
        in_loop = p.chance(0.3)
        if in_loop:
            p.body.append(f"scf.for {next(p.names)} = {p.constant(0)} to {p.index(2)} step "
                          f"{p.constant(1)} {{")
            printed = len(p.expected)
            scene.read()
            p.expected += p.expected[printed:]
        p.random.choice(changes)(memory)
        p.body += ["}"] * in_loop
        if p.chance(0.3):
            p.body.append(f"memref.dealloc {memory} : {kind}")
    scene.look()
    scene.finish()


def masks(p):
    scene = Scene(p, [small_source(p)])
    t = scene.pick()
    if p.chance(0.2):
        t = scene.add(double(p, t))
    for _ in range(p.random.randint(1, 2)):
        t = scene.add(p.random.choice([views.expand, views.collapse, views.unit_dim])(p, t), t)
    if p.chance(0.2):
        new = tensors.copied_under_mask(p, t, views.source(p, t.shape, t.static))
    else:
        new = write(p, t, masked=0.9)
    if p.chance():
        scene.live.clear()
    for _ in range(p.random.randint(0, 2)):
        scene.add(new)
        new = p.random.choice(tensors.RESHAPES + [write])(p, new) if new.rank else new
    scene.live = scene.live or [small_source(p)]
    scene.finish()
    p.give(new)


def gather(p, t, into=None):
    """A `linalg.generic` that reads `t` at indices of the kinds that programs have."""
    shape = into.shape if into else [p.random.choice([1, 2, 3, 4, 4])
                                     for _ in range(p.random.choice([1, 1, 2, 2]))]
    loop_names = listed(f"d{d}" for d in range(len(shape)))
    inputs, arguments, body = [], [], []

    def counter(dim):
        return p.op(f"linalg.index {dim} : index", body)

    def from_input(limit):
        dims = [d for d in range(len(shape)) if p.chance(0.7)] or [0]
        sizes = [shape[d] for d in dims]
        ids = [p.random.randrange(limit) for _ in indices(sizes)]
        kind = shaped("tensor", sizes, "index")
        inputs.append((p.argument(f"dense<{dense(ids, sizes)}>", kind), kind,
                       listed(f"d{d}" for d in dims)))
        arguments.append(next(p.names))
        return arguments[-1], lambda lane: ids[flatten([lane[d] for d in dims], sizes)]

    def index_below(size):
        dims = [d for d, trips in enumerate(shape) if trips <= size]
        if not dims or p.chance(0.3):
            if p.chance(0.6):
                return from_input(size)
            number = p.random.randrange(size)
            return p.index(number), lambda _: number
        dim = p.random.choice(dims[-1:] + dims)
        if p.chance(0.7):
            return counter(dim), lambda lane: lane[dim]
        start, start_at = index_below(size - shape[dim] + 1)
        return (p.op(f"arith.addi {start}, {counter(dim)} : index", body),
                lambda lane: start_at(lane) + lane[dim])

    values, places = zip(*map(index_below, t.shape))
    element = p.op(f"tensor.extract {t.value}[{listed(values)}] : {t.type}", body)
    into = into or views.empty(p, shape, [True] * len(shape))
    maps = listed(f"affine_map<({loop_names}) -> ({dims})>"
                  for dims in [*(dims for _, _, dims in inputs), loop_names])
    ins = (f"ins({listed(v for v, _, _ in inputs)} : {listed(k for _, k, _ in inputs)}) "
           * bool(inputs))
    block = listed([*(f"{name}: index" for name in arguments), f"{next(p.names)}: i32"])
    iterators = listed(['"parallel"'] * len(shape))
    return views.view(
        p, shape, into.static, lambda lane: t.at([place(lane) for place in places]),
        f"linalg.generic {{indexing_maps = [{maps}], iterator_types = [{iterators}]}} {ins}"
        f"outs({into.value} : RESULT) attrs = {{gather{', plane' * (len(shape) == 2)}}} {{\n"
        + "\n".join([f"^bb0({block}):", *body, f"linalg.yield {element} : i32"]) + "\n} -> RESULT")


def bodies(p):
    scene = Scene(p, [small_source(p, static=0.9)])
    first = scene.pick()
    for _ in range(p.random.randint(1, 3)):
        scene.view(scene.live[-1])
    t = scene.live[-1]
    if p.chance(0.2):
        p.give(scene.update(scene.pick()))
    p.give(gather(p, t, first if first.rank < 3 and p.chance(0.2) else None))


def check_vector_gather(p, t):
    places = [p.random.randrange(len(t.elements)) for _ in range(4)]
    operands = [p.argument(f"dense<{value}>", f"vector<4x{element}>")
                for value, element in ((places, "index"), ("true", "i1"), (0, "i32"))]
    lanes = p.op(f"vector.gather {t.value}[{listed([p.constant(0)] * t.rank)}][{operands[0]}], "
                 f"{listed(operands[1:])} : {t.type}, vector<4xindex>, vector<4xi1>, "
                 "vector<4xi32> into vector<4xi32>")
    for lane, place in enumerate(places):
        p.check(p.op(f"vector.extract {lanes}[{lane}] : i32 from vector<4xi32>"), "i32",
                t.elements[place])


def tiles(p):
    whole = views.source(p, [p.random.choice([3, 4, 6]), p.random.choice([4, 6])], [True, True])
    scene = Scene(p, [whole])
    scene.add(views.extract_slice(p, whole), whole)
    for _ in range(p.random.randint(1, 3)):
        newest = scene.live[-1]
        scene.add(scene.update(newest, depth=1) if p.chance(0.4) else scene.view(newest))
    if p.chance(0.25):
        check_vector_gather(p, scene.live[-1])
    else:
        p.give(gather(p, scene.live[-1]))
