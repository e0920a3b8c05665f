"""every_pipeline.py FILE

Fails unless, after refold, @main prints the `// PRINTS:` lines in each stock
pipeline that gets the original right, and `refold_optimize` allocates no more.
"""
import re
import sys

import stock


def main(path):
    with open(path) as file:
        text = file.read()
    expected = re.findall(r"^// PRINTS: (.*)$", text, re.M)
    original, = stock.rewritten([text], [])
    variants = {name: stock.rewritten([text], steps)[0] for name, steps in stock.VARIANTS.items()}
    known = stock.outcomes([(module, pipeline) for module in [original, *variants.values()]
                            for pipeline in stock.PIPELINES])
    right = [name for name in stock.PIPELINES if known[original, name].lines == expected]
    if not right:
        return f"no stock pipeline prints {expected}: {known[original, 'plain']}"
    return "\n".join(
        f"{variant}, then {name}: {fault}" for variant, module in variants.items() for name in right
        if (fault := stock.breach(known[original, name], known[module, name],
                                  variant == "optimize"))) or None


sys.exit(main(sys.argv[1]))
