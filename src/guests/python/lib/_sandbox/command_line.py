"""Reads python's own command line."""

import sys
from types import SimpleNamespace

USAGE = "usage: python3 [option] ... [-c cmd | -m mod | file | -] [arg] ...\nTry `python -h' for more information.\n"
SWITCHES = "bBdEiIOPqRsSuvV"


def _refuse(problem):
    sys.stderr.write(f"{problem}\n{USAGE}")
    sys.exit(2)


def parse(args):
    """`kind` is "command", "module", "file" or "stdin". `argv` is what the script sees."""
    line = SimpleNamespace(switches="", W=[], X=[], kind="stdin", main="", argv=[""])
    args = list(args)
    while args and args[0].startswith("-") and args[0] != "-":
        arg = args.pop(0)
        if arg == "--":
            break
        if arg.startswith("--") and arg != "--version":
            _refuse(f"Unknown option: {arg}")
        letters = "V" if arg == "--version" else arg[1:]
        while letters:
            letter, letters = letters[0], letters[1:]
            if letter in SWITCHES:
                line.switches += letter
                continue
            if letter not in "cmWX":
                _refuse(f"Unknown option: -{letter}")
            if not letters and not args:
                _refuse(f"Argument expected for the -{letter} option")
            value, letters = letters or args.pop(0), ""
            if letter in "WX":
                getattr(line, letter).append(value)
                continue
            line.kind, line.main, line.argv = "command" if letter == "c" else "module", value, [f"-{letter}", *args]
            return line
    if args:
        line.kind, line.main, line.argv = "stdin" if args[0] == "-" else "file", args[0], args
    return line
