"""The arith, index, math, affine and scf ops, with their meanings by MLIR's documentation."""
import math
import operator
import struct
from fractions import Fraction

from race_terms import BOOL, INDEX, Array, Term, Undefined, Unsure, listed, need, op, scalar

FORMATS = {"i1": "b", "i8": "b", "i16": "h", "i32": "i", "i64": "q", "index": "q",
           "f16": "e", "f32": "f"}


def wrap(n, width):
    return (n + (1 << width - 1)) % (1 << width) - (1 << width - 1)


def quotient(a, b):
    return abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1)


def rounded(x, t):
    if not isinstance(x, float):
        # An odd last bit keeps a second rounding from meeting a false tie.
        exact, x = x, float(x)
        if x != exact and not struct.pack("<d", x)[0] & 1:
            x = math.nextafter(x, math.inf if exact > x else -math.inf)
    try:
        return struct.unpack("<" + FORMATS[t.element], struct.pack("<" + FORMATS[t.element], x))[0]
    except OverflowError:
        return math.copysign(math.inf, x)


def fitted(x, t):
    need(t.is_float or type(x) is int)
    return rounded(float(x), t) if t.is_float else wrap(x, t.width)


def ordered(choose):
    return lambda a, b: math.nan if a != a or b != b else choose(
        a, b, key=lambda x: (x, math.copysign(1, x)))


def fused(a, b, c):
    if not all(map(math.isfinite, (a, b, c))):
        return a * b + c
    return Fraction(a) * Fraction(b) + Fraction(c) or a * b + c


WRAPPING = {"addi": operator.add, "subi": operator.sub, "muli": operator.mul}
SHIFTS = {"shli": operator.lshift, "shrsi": operator.rshift, "shrui": operator.rshift}
DIVISIONS = {"divsi": quotient, "divui": quotient, "floordivsi": operator.floordiv,
             "ceildivsi": lambda a, b: -(-a // b), "ceildivui": lambda a, b: -(-a // b),
             "remsi": lambda a, b: a - b * quotient(a, b), "remui": operator.mod}
LATTICE = {"andi": operator.and_, "ori": operator.or_, "xori": operator.xor,
           "minsi": min, "minui": min, "maxsi": max, "maxui": max}
INTEGER = WRAPPING | SHIFTS | DIVISIONS | LATTICE
FLOAT = {"addf": operator.add, "subf": operator.sub, "mulf": operator.mul,
         "divf": lambda a, b: a / b if b else a * math.copysign(math.inf, b)}
EXTREMES = {"minimumf": ordered(min), "maximumf": ordered(max),
            "minnumf": lambda a, b: b if a != a else a if b != b else min(a, b),
            "maxnumf": lambda a, b: b if a != a else a if b != b else max(a, b)}
UNARY = {"negf": operator.neg, "absf": abs}
RELATIONS = "eq ne lt le gt ge".split()
INTEGER_TESTS = RELATIONS[:2] + [sign + r for sign in "su" for r in RELATIONS[2:]]
FLOAT_TESTS = [order + r for order in "ou" for r in RELATIONS] + ["ord", "uno"]
CASTS = [["extsi", "extui"], ["index_cast", "index_castui"], ["sitofp", "uitofp"],
         ["fptosi", "fptoui"], ["trunci"], ["extf"], ["truncf"], ["bitcast"]]
# The last flag asks for the op of the index dialect.
INTEGER_FLAGS = ["", "nsw", "nuw", "nsw, nuw", "exact", "index."]
FLOAT_FLAGS = ["", "nnan", "ninf", "nsz", "nnan, ninf", "nnan, nsz", "nnan, ninf, nsz"]
ROUNDINGS = ["floordiv", "ceildiv", "mod"]


def integer(name, width, a, b, flag=""):
    if name in DIVISIONS:
        need(b, Undefined)
        # Stock MLIR lowers index.ceildivs of the least value with the wrong sign.
        need((name, flag, a) != ("ceildivsi", "index.", -2**63) or b == -1, Unsure)
        if name.endswith("si") and b == -1:
            need(a is not None, Unsure)
            need(a != -1 << width - 1, Undefined)
    if a is None or b is None or name in SHIFTS and not 0 <= b % (1 << width) < width:
        return None
    unsigned = a % (1 << width), b % (1 << width)
    a, b = unsigned if name.endswith("ui") else (a, b)
    exact = INTEGER[name](a, b)
    if ("nsw" in flag and wrap(exact, width) != exact
            or "nuw" in flag and INTEGER[name](*unsigned) >> width
            or flag == "exact" and a % (1 << b if name in SHIFTS else b)):
        return None
    return wrap(exact, width)


def is_excluded(flag, *values):
    return ("nnan" in flag and any(map(math.isnan, values))
            or "ninf" in flag and any(map(math.isinf, values)))


def lanewise(t, text, operands, lane, takes_poison=False):
    need(all(x.type == operands[0].type for x in operands) and t.kind in ("", "vector"))
    return t, text, lambda s: Array(t.shape, [
        lane(s, *items) if takes_poison or None not in items else None
        for items in zip(*(s[x].items for x in operands))])


@op
def constant(number, t):
    need(t.kind in ("", "vector"))
    item = fitted(number, t)
    text = "0x" + struct.pack(">" + FORMATS[t.element], item).hex() if t.is_float else item
    text = f"dense<{text}> : {t}" if t.kind else f"{text} : {t}"
    return t, f"arith.constant {text}", lambda s: Array(t.shape, [item] * math.prod(t.shape))


def terms(*values, like=None):
    """Each number as a constant of the type of the others."""
    t = like or next(v.type for v in values if isinstance(v, Term))
    return tuple(v if isinstance(v, Term) else constant(v, t) for v in values)


@op
def binary(name, x, y, flag=""):
    t = x.type
    need(not t.is_float and flag in INTEGER_FLAGS)
    if flag == "index.":
        need(t == INDEX)
        text = f"index.{name[:-1]} {x}, {y}"
    else:
        need(not flag or name in (("divsi", "divui", "shrsi", "shrui") if flag == "exact"
                                  else (*WRAPPING, "shli")))
        text = f"arith.{name} {x}, {y} {f'overflow<{flag}>' if 'w' in flag else flag} : {t}"
    return lanewise(t, text, (x, y), lambda s, a, b: integer(name, t.width, a, b, flag), True)


@op
def floating(name, operands, flag=""):
    t, compute = operands[0].type, (FLOAT | EXTREMES | UNARY | {"fma": fused})[name]
    need(len(operands) == (1 if name in UNARY else 3 if name == "fma" else 2))
    # It is left open whether nsz lets a zero divisor change its sign.
    need(t.is_float and flag in FLOAT_FLAGS and not (name == "divf" and "nsz" in flag))

    def lane(s, *items):
        result = rounded(compute(*items), t)
        if is_excluded(flag, result, *items):
            return None
        is_tie = "num" in name and not any(items) and str(items[0]) != str(items[1])
        is_open = result == 0 and ("nsz" in flag or is_tie)
        return -result if is_open and s.machine.choose() else result
    return lanewise(t, f"{'math' if name in ('fma', 'absf') else 'arith'}.{name} "
                    f"{listed(operands)} fastmath<{flag or 'none'}> : {t}", operands, lane)


@op
def compare(name, x, y, flag=""):
    t = x.type
    need(name in (FLOAT_TESTS if t.is_float else INTEGER_TESTS))
    need(flag in (FLOAT_FLAGS if t.is_float else ("", "index.") if t == INDEX else ("",)))
    holds = getattr(operator, name[-2:], lambda a, b: name == "ord")

    def lane(s, a, b):
        if t.is_float:
            return None if is_excluded(flag, a, b) else -(
                name[0] == "u" if a != a or b != b else holds(a, b))
        return -holds(a % (1 << t.width), b % (1 << t.width)) if name[0] == "u" else -holds(a, b)
    text = (f"arith.cmpf {name}, {x}, {y} fastmath<{flag or 'none'}> : {t}" if t.is_float else
            f"index.cmp {name}({x}, {y})" if flag else f"arith.cmpi {name}, {x}, {y} : {t}")
    return lanewise(t.of("i1"), text, (x, y), lane)


@op
def convert(name, x, element, flag=""):
    a, b = x.type, x.type.of(element)
    sorts = "".join("x" if t.element == "index" else t.element[0] for t in (a, b))
    need({"ii": ("extsi", "extui") if a.width < b.width else ("trunci",),
          "ff": ("extf",) if a.width < b.width else ("truncf",),
          "if": ("sitofp", "uitofp", "bitcast"), "fi": ("fptosi", "fptoui", "bitcast"),
          "ix": CASTS[1], "xi": CASTS[1]}.get(sorts, ()).count(name) and a != b)
    need(name != "bitcast" or a.width == b.width)
    need(not flag or name == "trunci" and flag in INTEGER_FLAGS[1:4])

    def lane(s, item):
        if name == "bitcast":
            result, = struct.unpack(FORMATS[element], struct.pack(FORMATS[a.element], item))
            need(item == item and result == result, Unsure)  # A NaN may have any bits.
            return result
        if not a.is_float and "ui" in name:
            item %= 1 << a.width
        if b.is_float:
            return rounded(item, b)
        if not math.isfinite(item):
            return None
        item = int(item)
        if ((name == "fptosi" or "nsw" in flag) and wrap(item, b.width) != item
                or (name == "fptoui" or "nuw" in flag) and item >> b.width):
            return None
        return wrap(item, b.width)
    return lanewise(b, f"arith.{name} {x} {flag and f'overflow<{flag}>'} : {a} to {b}", (x,), lane)


@op
def select(p, x, y):
    t = x.type
    need(t == y.type and t.kind in ("", "vector") and p.type in (BOOL, t.of("i1")))
    repeats = 1 if p.type.kind else math.prod(t.shape)
    return t, f"arith.select {p}, {x}, {y} : {p.type}, {t}", lambda s: Array(t.shape, [
        None if c is None else a if c else b
        for c, a, b in zip(s[p].items * repeats, s[x].items, s[y].items)])


@op
def affine(name, x, y, forms, divisor=1):
    """Each form (a, b, c) is x * a + y * b + c. A name of ROUNDINGS divides the only one."""
    need(x.type == INDEX and divisor > 0 and (len(forms) == 1 or name in ("min", "max")))
    need(forms and all(len(form) == 3 and max(map(abs, form)) < 2**31 for form in forms))
    divides = name in ROUNDINGS

    def lane(s, i, j):
        for k, item in enumerate((i, j)):
            # The parser may drop an operand, and its poison with it.
            need(item is not None or any(form[k] for form in forms) and not divides, Unsure)
        if i is None or j is None:
            return None
        totals = [i * a + j * b + c for a, b, c in forms]
        if name == "apply" and wrap(totals[0], 64) != totals[0]:
            return None
        # MLIR simplifies a map as it parses it, which moves or removes an overflow within.
        need(all(abs(i * a) + abs(j * b) + abs(c) < 2**63 for a, b, c in forms), Unsure)
        return {"floordiv": totals[0] // divisor, "ceildiv": -(-totals[0] // divisor),
                "mod": totals[0] % divisor, "min": min(totals)}.get(name, max(totals))
    results = listed(f"(d0 * {a} + d1 * {b} + {c})" + f" {name} {divisor}" * divides
                     for a, b, c in forms)
    return lanewise(INDEX, f"affine.{'apply' if divides else name} "
                    f"affine_map<(d0, d1) -> ({results})>({x}, {y})", (x, y), lane, True)


@op
def branch(p, then, otherwise):
    t = then.type
    # A constant condition is what race.pdll looks for.
    need(p.type == BOOL and p.make is not constant and t == otherwise.type)
    need(t or then.arguments[1].parts)
    return (t, f"scf.if {p} -> ({t or ''}) {{\n{then}\n}} else {{\n{otherwise}\n}}",
            lambda s: s.call(then if s.numbers([p])[0] else otherwise))


@op
def loop(start, end, step, initial, body):
    (counter, carried), t = body.arguments[0], initial.type
    need(start.type == end.type == step.type == counter.type and t == carried.type == body.type)
    need(step.make is not constant or wrap(step.arguments[0], step.type.width) > 0)

    def run(s):
        first, last, stride = s.numbers((start, end, step))
        need(stride > 0, Undefined)
        steps, value = range(first, last, stride), s[initial]
        need(not steps[600:] and all(i + stride < 1 << step.type.width - 1 for i in steps), Unsure)
        for i in steps:
            value = s.call(body, scalar(i), value)
        return value
    return t, (f"scf.for {counter} = {start} to {end} step {step} iter_args({carried} = {initial})"
               f" -> ({t}) : {step.type} {{\n{body}\n}}"), run
