"""lengthen.py FILE COUNT: repeats each op that ends in `// REPEATED`, each on the last result."""
import re
import sys

with open(sys.argv[1]) as file:
    for line in file:
        op = re.match(r" *(%\w+) = (\S+) (%\w+)(.*) // REPEATED$", line)
        if not op:
            print(line, end="")
            continue
        names = [op[3], *(f"{op[1]}_{i}" for i in range(1, int(sys.argv[2]))), op[1]]
        for operand, result in zip(names, names[1:]):
            print(f"  {result} = {op[2]} {operand}{op[4]}")
