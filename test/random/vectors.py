"""Random extracts and reductions behind transposes, casts and broadcasts."""
import math
import struct

from program import dense, flatten, indices, listed, vector

INTEGER_KINDS = "add mul minsi maxsi minui maxui and or xor".split()
FLOAT_KINDS = "add mul minimumf maximumf minnumf maxnumf".split()


class Integers:
    kinds = INTEGER_KINDS

    def __init__(self, name, bits):
        self.name, self.bits = name, bits

    def draw(self, p, kind, special):
        number = p.random.getrandbits(self.bits)
        if kind in ("and", "or"):
            bit = 1 << p.random.randrange(self.bits)
            return self.wrap(bit if kind == "or" else ~bit) if special else number
        return number | (kind == "mul")

    def wrap(self, number):
        return number % (1 << self.bits)

    def signed(self, number):
        return number - (number >> self.bits - 1 << self.bits)

    def literal(self, number):
        return str(bool(number)).lower() if self.bits == 1 else self.signed(number)

    def combine(self, kind, a, b):
        if kind[:3] in ("min", "max"):
            return {"min": min, "max": max}[kind[:3]](
                a, b, key=self.signed if kind[3] == "s" else None)
        return self.wrap({"add": a + b, "mul": a * b, "and": a & b, "or": a | b,
                          "xor": a ^ b}[kind])

    def check(self, p, value, shape, kind, expected):
        if self.name != "i64":
            cast = "index_cast" if self.name == "index" else "extui"
            value = p.op(f"arith.{cast} {value} : {vector(shape, self.name)} to "
                         f"{vector(shape, 'i64')}")
        p.check_vector(value, shape, list(map(I64.signed, expected)), "i64")


class Floats:
    kinds = FLOAT_KINDS

    def __init__(self, name, bits, code):
        self.name, self.bits, self.code = name, bits, code

    def encode(self, number):
        try:
            bits = int.from_bytes(struct.pack(self.code, number), "little")
        except OverflowError:
            return self.encode(math.copysign(math.inf, number))
        if self.name == "bf16":
            bits = bits + 0x7FFF + (bits >> 16 & 1) >> 16
        return bits

    def round(self, number):
        bits = self.encode(number) << 16 * (self.name == "bf16")
        size = struct.calcsize(self.code)
        return struct.unpack(self.code, bits.to_bytes(size, "little"))[0]

    def draw(self, p, kind, special):
        sign = p.random.choice([-1.0, 1.0])
        if p.chance(special):
            return math.copysign(
                p.random.choice([math.nan, math.inf, 0.0, 0.0, 0.0]), sign)
        return self.round(sign * 2 ** (p.random.uniform(-1, 1) *
                                       (0.3 if kind == "mul" else 6)))

    def literal(self, number):
        return hex(self.encode(number))

    def combine(self, kind, a, b):
        if kind in ("add", "mul"):
            return self.round(a + b if kind == "add" else a * b)
        numbers = [x for x in (a, b) if x == x]
        if len(numbers) < (2 if "imum" in kind else 1):
            return math.nan
        return {"min": min, "max": max}[kind[:3]](
            numbers, key=lambda x: (x, math.copysign(1, x)))

    def check(self, p, value, shape, kind, expected):
        """Compares bits, but not those of a NaN, nor the sign of a zero where
        the op may give either."""
        floats, bits = vector(shape, self.name), Integers(f"i{self.bits}", self.bits)

        def constant(number):
            literal = self.literal(number)
            return p.op(f"arith.constant {f'dense<{literal}>' if shape else literal}"
                        f" : {floats}")

        for predicate, usual in [("uno", 77.0)] + [("oeq", 0.0)] * ("num" in kind):
            found = p.op(f"arith.cmpf {predicate}, {value}, {constant(0.0)} : {floats}")
            value = p.op(f"arith.select {found}, {constant(usual)}, {value} : "
                         f"{vector(shape, 'i1')}, {floats}")
        value = p.op(f"arith.bitcast {value} : {floats} to {vector(shape, bits.name)}")
        bits.check(p, value, shape, kind, [
            self.encode(77.0 if x != x else 0.0 if x == 0 and "num" in kind else x)
            for x in expected])


I64, I32 = Integers("i64", 64), Integers("i32", 32)
F32 = Floats("f32", 32, "<f")
ELEMENTS = [F32, F32, F32, Floats("f64", 64, "<d"), Floats("f16", 16, "<e"),
            Floats("bf16", 16, "<f"), I32, I32, I64, Integers("index", 64),
            *(Integers(f"i{bits}", bits) for bits in (1, 4, 8, 8, 16))]


def argument(p, element, shape, lanes):
    literal = dense([element.literal(x) for x in lanes], shape)
    if not shape:
        return p.argument(int(lanes[0]) if element.name == "i1" else literal,
                          element.name)
    if element.name != "i1":
        return p.argument(f"dense<{literal}>", vector(shape, element.name))
    # A vector of i1 does not survive every calling convention.
    wide = argument(p, I32, shape, lanes)
    return p.op(f"arith.trunci {wide} : {vector(shape)} to {vector(shape, 'i1')}")


def relayout(p, value, shape, lanes, name):
    """A random transpose, shape cast or broadcast, and its lanes."""
    kind, attribute = p.random.choice(["transpose", "shape_cast", "broadcast"]), ""
    if kind == "shape_cast":
        new = p.split(len(lanes), p.random.randint(1, 3))
    elif kind == "transpose":
        order = p.permutation(len(shape))
        new, attribute = [shape[d] for d in order], f", {order}"
        lanes = [lanes[flatten([i[order.index(d)] for d in range(len(new))], shape)]
                 for i in indices(new)]
    else:
        new = [2] * (len(shape) < 3 and len(lanes) < 24) + [
            2 if n == 1 and len(lanes) < 24 and p.chance() else n for n in shape]
        lanes = [lanes[flatten([i % n for i, n in zip(index[-len(shape):], shape)],
                               shape)] for index in indices(new)]
    return p.op(f"vector.{kind} {value}{attribute} : {vector(shape, name)} to "
                f"{vector(new, name)}"), new, lanes


def small_shape(p):
    return [p.random.choice([1, 2, 3, 4]) for _ in range(p.random.randint(1, 3))]


def extracts(p):
    shape = small_shape(p)
    lanes = list(range(math.prod(shape)))
    value = argument(p, I32, shape, lanes)
    for _ in range(p.random.randint(1, 3)):
        value, shape, lanes = relayout(p, value, shape, lanes, "i32")
    while shape:
        depth = p.random.randint(1, len(shape))
        place = [p.random.randrange(n) for n in shape[:depth]]
        # Stock lowers a dynamic index only on the last dim.
        at = [p.mixed(i) if d == len(shape) - 1 else i for d, i in enumerate(place)]
        value = p.op(f"vector.extract {value}[{listed(at)}] : "
                     f"{vector(shape[depth:])} from {vector(shape)}")
        length = math.prod(shape[depth:])
        start = flatten(place, shape) * length
        shape, lanes = shape[depth:], lanes[start:start + length]
        if p.chance():
            break
    p.check_vector(value, shape, lanes)


def random_mask(p, shape):
    if p.chance():
        on = [int(p.chance(0.7)) for _ in indices(shape)]
        return argument(p, Integers("i1", 1), shape, on), on
    ends = [p.random.randint(0, n + 1) for n in shape]
    return (p.op(f"vector.create_mask {listed(map(p.index, ends))} : "
                 f"{vector(shape, 'i1')}"),
            [all(map(int.__lt__, index, ends)) for index in indices(shape)])


def from_memory(p, element, shape, lanes):
    """The lanes as a read of memory, which rules may widen."""
    whole = [2, *shape[:-1], shape[-1] + p.chance(0.2)]
    memory = "memref<" + vector(whole, element.name)[len("vector<"):]
    buffer = p.op(f"memref.alloca() : {memory}")
    at = f"{buffer}[{listed([p.index(1)] + [p.constant(0)] * len(shape))}]"
    flags = f"{{in_bounds = [{listed(['true'] * len(shape))}]}}"
    pad = argument(p, element, [], lanes[:1])

    def write(content):
        value = argument(p, element, shape, content)
        p.body.append(f"vector.transfer_write {value}, {at} {flags} : "
                      f"{vector(shape, element.name)}, {memory}")

    write(lanes)
    value = p.op(f"vector.transfer_read {at}, {pad} {flags} : {memory}, "
                 f"{vector(shape, element.name)}")
    write(lanes[::-1])
    if isinstance(element, Integers) and p.chance():
        value = p.op(f"arith.ori {value}, {value} : {vector(shape, element.name)}")
    return value


def reduction(p, layouts=0):
    element = p.random.choice(ELEMENTS)
    kind, name = p.random.choice(element.kinds), element.name
    shape = small_shape(p)
    while not layouts:
        shape = [p.random.choice([1, 2, 2, 3, 4, 4, 5, 7, 8, 8, 10, 13, 16, 20, 24, 32, 64])
                 for _ in range(p.random.choice([1, 2, 2, 2, 3, 3, 4]))]
        if math.prod(shape) <= 512 and math.prod(shape[:-1]) <= 64:
            break
    if not layouts and p.chance(0.1):
        # A few long rows have lowerings of their own.
        shape = [p.random.choice([2, 2, 4]), p.random.choice([8, 16, 20])]
    special = p.random.choice([0, 0, 0.05, 0.3, 1])
    lanes = [element.draw(p, kind, special) for _ in indices(shape)]
    in_memory = element.bits >= 8 and not layouts and p.chance(0.3)
    value = (from_memory if in_memory else argument)(p, element, shape, lanes)
    for _ in range(layouts):
        value, shape, lanes = relayout(p, value, shape, lanes, name)

    dims = p.permutation(len(shape))[:p.random.randint(1, len(shape))]
    kept = [d for d in range(len(shape)) if d not in dims]
    result = [shape[d] for d in kept]
    totals = [element.draw(p, kind, special) for _ in indices(result)]
    text = (f"vector.multi_reduction <{kind}>, {value}, "
            f"{argument(p, element, result, totals)} {dims} : "
            f"{vector(shape, name)} to {vector(result, name)}")
    on = [True] * len(lanes)
    if p.chance(0.3):
        mask, on = random_mask(p, shape)
        text = (f"vector.mask {mask} {{ {text} }} : {vector(shape, 'i1')} -> "
                f"{vector(result, name)}")
    for index, lane, is_on in zip(indices(shape), lanes, on):
        if is_on:
            at = flatten([index[d] for d in kept], result)
            totals[at] = element.combine(kind, totals[at], lane)
    element.check(p, p.op(text), result, kind, totals)


def reduction_of_layouts(p):
    reduction(p, layouts=p.random.randint(1, 2))
