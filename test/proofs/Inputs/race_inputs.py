"""Picks the inputs of a pair, and says by the model what each side may give on them."""
import math
import random
import typing

from race_pairs import edges
from race_scalars import constant, fitted
from race_shaped import LARGEST
from race_terms import Array, Machine, Scope, Undefined, Unsure, need

HEAP = 36  # All memrefs and tensors of a pair lie in these elements, and often overlap.
TRIES, STEPS, RUNS = 150, 4000, 12


class Outcome(typing.NamedTuple):
    shape: tuple
    items: list  # The result, then the heap.


class Trial(typing.NamedTuple):
    values: dict
    heap: list
    old: list
    new: list  # Empty if the new side is undefined.


def refines(old, new):
    return old.shape == new.shape and all(
        a is None or a == b and (a or str(a) == str(b)) or a != a and b != b
        for a, b in zip(old.items, new.items))


def allows(outcomes, outcome):
    return any(refines(each, outcome) for each in outcomes)


def is_wrong(trial):
    return not trial.new or not all(allows(trial.old, outcome) for outcome in trial.new)


def heap_type(pair):
    return next((v.type.scalar for v in pair.arguments if v.arguments[1] == "heap"), None)


def draw(rng, pair, pools):
    def item(t, role):
        way = rng.random()
        if role == "small" and way < 0.95:
            return rng.choice((0, 0, 0, 1, 1, 1, 2, 2, 3, 4, 5, -1))
        if role == "trips":
            return rng.randint(-1, 4) if way < 0.6 else rng.randint(5, HEAP if way < 0.85 else 400)
        if way < 0.1 and t in last:
            return last[t]
        last[t] = (rng.choice(pools[t]) if way < 0.7 else fitted(
            rng.uniform(-9, 9) if t.is_float else rng.getrandbits(t.width), t))
        return last[t]

    # Many ops need equal sizes.
    values, last, common = {}, {}, rng.randint(1, 5)
    for v in pair.arguments:
        t, role = v.arguments
        if role == "heap":
            sizes = (0, 1, 2, 3, 4, 4, 4, 6, 8, 8, 12, 30) if len(t.shape) == 1 else (
                0, 1, 2, 2, 2, 3, 3, 4, 4, 5)
            shape = tuple(common if rng.random() < 0.4 else rng.choice(sizes) for _ in t.shape)
            start = rng.choice((0, 0, 1, 2, HEAP - math.prod(shape)))
            values[v] = Array(shape, range(start, start + math.prod(shape)))
        else:
            values[v] = Array(t.shape, [item(t.scalar, role) for _ in range(math.prod(t.shape))])
    return values


def outcomes(term, values, heap, work):
    """One for each way to choose the signs of zeros."""
    found, chosen = [], 0
    while len(found) < 1 << chosen:
        machine = Machine(heap, len(found))
        scope = Scope(values, machine)
        scope.update((v, Array(value.shape, [heap[a] for a in value.items]))
                     for v, value in values.items() if v.type.kind == "tensor")
        try:
            shape, items = scope.evaluate(term)
        finally:
            work.append(machine.steps)
        chosen = max(chosen, machine.chosen)
        need(chosen <= 4 and len(items) <= LARGEST, Unsure)
        found.append(Outcome(shape, items + machine.heap))
    return found


def trials(pair):
    """Inputs on which the old side is defined. The model's suspects come first."""
    rng, everything = random.Random(pair.seed), pair.old.walk() + pair.new.walk()
    near = [t.arguments[0] + d for t in everything if t.make is constant for d in (-1, 0, 1)]
    pools = {t: [fitted(n, t) for n in edges(t) + [n for n in near if t.is_float or type(n) is int]]
             for t in (v.type.scalar for v in pair.arguments)}
    t = heap_type(pair)
    heaps = [[rng.choice(pools[t]) if rng.random() < 0.3 else fitted(rng.randint(-99, 99), t)
              for _ in range(HEAP if t else 0)] for _ in range(4)]
    wrong, right, work = [], [], []
    for _ in range(TRIES):
        if len(wrong) >= 2 or sum(work) > STEPS:
            break
        values, heap = draw(rng, pair, pools), rng.choice(heaps)
        try:
            old = outcomes(pair.old, values, heap, work)
            try:
                new = outcomes(pair.new, values, heap, work)
            except Undefined:
                new = []
        except (Undefined, Unsure):
            continue
        trial = Trial(values, heap, old, new)
        (wrong if is_wrong(trial) else right).append(trial)
    return (wrong + right)[:RUNS]
