"""Moves a run of a function's ops into a private function, so that values cross a call."""
import re

from program import listed
from toolchain import pipe

VALUE = re.compile(r"%\w+(?:#\d+)?")


def top_level_items(text):
    """The parts between the commas that no bracket encloses."""
    items, depth = [""], 0
    for character in text:
        depth += (character in "<([") - (character in ">)]")
        if character == "," and depth == 0:
            items.append("")
        else:
            items[-1] += character
    return [item.strip() for item in items if item]


def results_of(op):
    """The type of each result of an op in generic form, by name."""
    named = re.match(r" *(%\w+)(:\d+)? = ", op)
    if not named:
        return {}
    types = top_level_items(op.rstrip().rsplit(") -> ", 1)[1].strip("()"))
    return {named[1] + f"#{i}" * bool(named[2]): kind for i, kind in enumerate(types)}


def outline(module, name, random):
    generic = pipe(["mlir-opt", "--mlir-print-op-generic", "--mlir-print-local-scope"], module)
    function = re.search(rf'sym_name = "{name}"}}> \({{\n(?:  \^bb0\((.*)\):\n)?((?:    .*\n)+)',
                         generic)
    types = dict(item.split(": ") for item in top_level_items(function[1] or ""))
    *ops, last = re.split(r'^(?=    [%"])', function[2], flags=re.M)[1:]
    for op in ops:
        types |= results_of(op)
    # Both functions get the constants, as they would after `--canonicalize`.
    constants = "".join(op for op in ops if re.match(r' *%\w+ = "arith.constant"', op))
    ops = [op for op in ops if op not in constants]
    begin, end = sorted(random.sample(range(len(ops) + 1), 2))
    before, inside, after = "".join(ops[:begin]), "".join(ops[begin:end]), "".join(ops[end:])
    made = {value for op in ops[begin:end] for value in results_of(op)}
    ins = [value for value in dict.fromkeys(VALUE.findall(inside))
           if value in types and value not in made and f"{value} = " not in constants]
    outs = [value for value in dict.fromkeys(VALUE.findall(after + last)) if value in made]

    def renamed(text, values):
        return VALUE.sub(lambda m: f"%v{m[0][1:]}".replace("#", "_") if m[0] in values else m[0],
                         text)

    in_types, out_types = (listed(types[value] for value in values) for values in (ins, outs))
    call = (f"{listed(outs)} = " * bool(outs) +
            f"func.call @part({listed(ins)}) : ({in_types}) -> ({out_types})\n")
    callee = (f"func.func private @part({listed(f'{v}: {types[v]}' for v in ins)}) -> "
              f"({out_types}) {{\n{constants}{inside}"
              f'"func.return"({listed(outs)}) : ({out_types}) -> ()\n}}\n')
    caller = constants + before + renamed(call + after + last, outs)
    whole = generic[:function.start(2)] + caller + generic[function.end(2):]
    return whole.replace("\n", "\n" + renamed(callee, ins), 1)
