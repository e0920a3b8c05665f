"""Runs @main of the module on standard input, and prints what it prints."""
import sys

from toolchain import Failed, execute

try:
    print("\n".join(execute(sys.stdin.read())))
except Failed as failure:
    sys.exit(str(failure))
