"""Makes the pair for a seed: a law of race.laws with random parts, and often a small edit."""
import functools
import math
import pathlib
import random
import typing

import race_memory as memory
import race_scalars as scalars
import race_shaped as shaped
from race_scalars import binary, constant, floating, terms
from race_terms import BOOL, INDEX, WIDTHS, Invalid, Term, Type, block, need, region, variable

FLOATS = scalars.FLOAT | scalars.EXTREMES
SIBLINGS = [*map(list, [
    scalars.WRAPPING, scalars.SHIFTS, scalars.DIVISIONS, scalars.LATTICE, scalars.FLOAT,
    scalars.EXTREMES, scalars.UNARY, scalars.INTEGER_TESTS, scalars.FLOAT_TESTS, *scalars.CASTS,
    scalars.INTEGER_FLAGS, scalars.FLOAT_FLAGS, scalars.ROUNDINGS, ("min", "max")])]


class Pair(typing.NamedTuple):
    seed: int
    family: str
    law: str
    old: Term
    new: Term
    arguments: list


def read_laws():
    families = {}
    for line in pathlib.Path(__file__).with_name("race.laws").read_text().replace(
            "\n  ", " ").splitlines():
        if line.startswith("["):
            name, *elements = line.strip("[]").split()
        elif line and not line.startswith("#"):
            families.setdefault(name, []).append((line, elements))
    return families


FAMILIES = read_laws()


def edges(t):
    if t.is_float:
        tiny, epsilon, largest = ((2.0**-24, 2.0**-10, 65504.0) if t.width == 16 else
                                  (2.0**-149, 2.0**-23, (2 - 2.0**-23) * 2.0**127))
        sizes = [0.0, 0.0, 0.0, 1.0, 2.0, 0.5, 3.0, 0.1, 128.0, 255.5, 1 + epsilon, tiny, largest,
                 math.inf, math.nan]
        return sizes + [-size for size in sizes]
    top = 1 << t.width - 1
    return [0, 0, 1, 1, -1, -1, 2, -2, 3, 4, 7, t.width - 1, t.width, -top, -top, 1 - top, top - 1,
            top // 2, 1 << t.width // 2]


def arithmetic(name, x, y, flag=""):
    x, y = terms(x, y)
    if not x.type.is_float:
        return binary(name, x, y, flag)
    name = name[:-1] + "f" if name in scalars.WRAPPING else name
    need(name in FLOATS)
    return floating(name, (x, y), flag)


for method, name in dict(add="addi", sub="subi", mul="muli", xor="xori", lshift="shli",
                         **{"and": "andi", "or": "ori"}).items():
    setattr(Term, f"__{method}__", lambda x, y, name=name: arithmetic(name, x, y))
    setattr(Term, f"__r{method}__", lambda y, x, name=name: arithmetic(name, x, y))

WORDS = {
    **vars(shaped), **vars(memory), **{name: name for name in WIDTHS},
    **{n: functools.partial(arithmetic, n) for n in scalars.INTEGER | FLOATS},
    **{n: lambda x, flag="", n=n: floating(n, (x,), flag) for n in scalars.UNARY},
    **{n: lambda x, y, flag="", n=n: scalars.compare(n, *terms(x, y), flag)
       for n in scalars.INTEGER_TESTS + scalars.FLOAT_TESTS},
    **{n: functools.partial(scalars.convert, n) for names in scalars.CASTS for n in names},
    "fma": lambda x, y, z, flag="": floating("fma", terms(x, y, z), flag),
    "select": lambda p, x, y: scalars.select(p, *terms(x, y)),
    "branch": lambda p, x, y: scalars.branch(p, *(region((), side) for side in terms(x, y))),
    "do": lambda *statements: block(statements),
    "at": lambda *indices: terms(*indices, like=INDEX),
    "dim": lambda v: shaped.dim(v, constant(0, INDEX)),
    "affine": scalars.affine, "inf": math.inf,
}


class Names(dict):
    """The names that race.laws explains, each drawn when a law first uses it."""

    def __init__(self, rng, t):
        super().__init__(T=t.element, W=t.width, MIN=-1 << t.width - 1, pick=self.pick,
                         const=lambda n: constant(n, t), some=self.some, loop=self.loop,
                         over=lambda body, *names: region(names or (self["iv"],), body))
        self.rng, self.t = rng, t

    def pick(self, *options):
        return self.rng.choice(options)

    def loop(self, start, end, step, initial, body, counter=None, carried=None):
        counter, carried = counter or self["iv"], carried or self["acc"]
        return scalars.loop(*terms(start, end, step, like=counter.type),
                            *terms(initial, like=carried.type), region((counter, carried), body))

    def some(self, depth, *leaves):
        """A random expression."""
        if not depth:
            return self.rng.choice(leaves)
        x, y = self.some(depth - 1, *leaves), self.some(self.rng.randrange(depth), *leaves)
        y = constant(self.pick(*edges(self.t)), y.type) if self.rng.random() < 0.3 else y
        if self.rng.random() < 0.2:
            return scalars.select(self.draw("TEST")(x, y), x, self.some(0, *leaves))
        try:
            return self.draw("OP")(x, y, self.draw("FLAG"))
        except Invalid:
            return self.draw("OP")(x, y)

    def draw(self, name):
        t, is_float = self.t, self.t.is_float
        words = {"OP": FLOATS if is_float else scalars.INTEGER, "DIV": scalars.DIVISIONS,
                 "SHIFT": scalars.SHIFTS,
                 "TEST": scalars.FLOAT_TESTS if is_float else scalars.INTEGER_TESTS}
        if name in words:
            return WORDS[self.pick(*words[name])]
        if name == "JOIN":
            return WORDS[self["KIND"]]
        for names, options in [
                ("KIND", shaped.KINDS), ("c d", edges(t)), ("k l", (1, 2, 3)),
                ("FLAG", scalars.FLOAT_FLAGS if is_float else scalars.INTEGER_FLAGS),
                ("WRAP", scalars.INTEGER_FLAGS[:4]), ("SURE", (False, True))]:
            if name in names.split():
                return self.pick(*options)
        for names, each, role in [
                ("x y z", t, "edge"), ("p q", BOOL, "edge"), ("i j", INDEX, "small"),
                ("n", INDEX, "trips"), ("u v", shaped.vector(t.element, (4,)), "edge"),
                ("U V", shaped.vector(t.element, (2, 3)), "edge"),
                ("on", shaped.vector("i1", (4,)), "edge"),
                ("ON", shaped.vector("i1", (2, 3)), "edge"),
                ("a b", Type(t.element, "memref", (None,)), "heap"),
                ("A", Type(t.element, "memref", (None, None)), "heap"),
                ("s t", Type(t.element, "tensor", (None,)), "heap"),
                ("S", Type(t.element, "tensor", (None, None)), "heap"),
                ("iv", INDEX, "bound"), ("acc e f tv", t, "bound"),
                ("cur", Type(t.element, "tensor", (None,)), "bound")]:
            if name in names.split():
                value = variable(each, role)
                if name in "xyuU" and self.rng.random() < 0.2:
                    return self.some(1, value)  # An operand that may be poison.
                return value
        raise KeyError(name)

    def __missing__(self, name):
        self[name] = WORDS[name] if name in WORDS else self.draw(name)
        return self[name]


def sort_of(value):
    """What two values must share to change places, or () if they cannot."""
    if isinstance(value, Term):
        return value.type, value.make is region
    return (type(value),) if isinstance(value, int) else ()


def edited(rng, value, term, others):
    """`value`, which is among the arguments of `term`, with one small change."""
    if isinstance(value, tuple) and not isinstance(value, Type) and value:
        items, i, j = list(value), rng.randrange(len(value)), rng.randrange(len(value))
        way = rng.random()
        if way < 0.15 and term.make is block and value is term.arguments[0]:
            del items[i]
        elif way < 0.4 and items[i] != items[j] and (
                term.make is block or sort_of(items[i]) == sort_of(items[j]) != ()):
            items[i], items[j] = items[j], items[i]
        else:
            items[i] = edited(rng, items[i], term, others)
        return tuple(items)
    if isinstance(value, Term):
        need(value.type and value.make is not region)
        options = [t for t in others if t.type == value.type and t is not value]
        if value.type.kind in ("", "vector"):
            options += [value + rng.choice((1, -1))]
        need(options)
        return rng.choice(options)
    if isinstance(value, str):
        options = [s for group in SIBLINGS if value in group for s in group if s != value]
        need(options)
        return rng.choice(options)
    need(isinstance(value, (int, float)))
    if isinstance(value, float) or term.make is constant and term.type.is_float:
        return rng.choice([-float(value), *edges(term.type)[:8]])
    return not value if type(value) is bool else value + rng.choice((1, -1))


def edit(rng, root):
    """`root` with one op changed, or replaced by a part of itself, which drops guards."""
    target = rng.choice([t for t in root.walk() if t.make not in (variable, region)] or [None])
    need(target)
    if rng.random() < (0.5 if target.make in (scalars.select, scalars.branch) else 0.1):
        parts = [p.arguments[1] if p.make is region else p for p in target.parts]
        changed = rng.choice([p for p in parts if p.type == target.type] or [None])
        need(changed)
    else:
        others = [t for t in root.walk() if t.make is variable]
        changed = target.make(*edited(rng, target.arguments, target, others))
    done = {target: changed}

    def rebuilt(value):
        if type(value) is tuple:
            return tuple(map(rebuilt, value))
        if isinstance(value, Term) and value not in done:
            done[value] = value.make(*rebuilt(value.arguments)) if target in value.walk() else value
        return done[value] if isinstance(value, Term) else value
    need(changed.type == target.type)
    return rebuilt(root)


def family_of(seed):
    return list(FAMILIES)[seed % len(FAMILIES)]


def generate(seed):
    rng, family = random.Random(seed), family_of(seed)
    law, elements = rng.choice(FAMILIES[family])
    edits = rng.choice((0, 1)) if "=>" in law else 1
    for _ in range(1000):
        names = Names(rng, Type(rng.choice(elements)))
        try:
            sides = [eval(side.strip(), {}, names) for side in law.split("=>")]
            sides = [sides[0], sides[-1]][::rng.choice((1, 1, -1))]
            if edits:
                i = rng.choice((0, 1, 1))
                sides[i] = edit(rng, sides[i])
            old, new = sides
            arguments = [t for t in dict.fromkeys(old.walk() + new.walk())
                         if t in old.free | new.free]
            need(old.type and old.type == new.type)
            need(all(t.arguments[1] != "bound" for t in arguments))
            return Pair(seed, family, law, old, new, arguments)
        except Invalid:
            continue
    raise Invalid(law)
