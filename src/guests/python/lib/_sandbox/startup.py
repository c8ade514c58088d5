"""Turns the saved interpreter into one that has just started, for this run. CPython's own `Py_RunMain` follows."""

import atexit
import io
import os
import random
import site
import sys
import sysconfig
import time
import warnings
from _testcapi import config_set

from . import command_line, kernel, signals
from .kernel import raw, text

# The modules that were imported before the snapshot.
preloaded = {}
# The modules that a fresh interpreter has already, so that no file can shadow them.
EARLY = {"__main__", "_sandbox", "abc", "codecs", "encodings", "io", "os", "site", "stat", *sys.builtin_module_names}


def start():
    run = kernel.call("start")
    for name, value in run["env"]:
        os.environ[text(name)] = text(value)
    executable, *args = map(text, run["argv"])
    random.seed()
    signals.start()
    if "TZ" in os.environ:
        time.tzset()

    line = command_line.parse(args)
    variables = {} if {"E", "I"} & set(line.switches) else os.environ

    def is_on(switch, variable):
        return switch in line.switches or variables.get(variable, "") not in ("", "0")

    _open_streams(is_on("u", "PYTHONUNBUFFERED"), variables.get("PYTHONIOENCODING", ""))
    if (line.argv == [""] or "i" in line.switches) and os.isatty(0):
        # The newer REPL needs termios, and would warn that it has none.
        os.environ["PYTHON_BASIC_REPL"] = "1"
    if "V" in line.switches:
        print("Python", sys.version if line.switches.count("V") > 1 else sys.version.split()[0])
        sys.exit()
    sys.executable, sys.argv, sys.orig_argv = executable, line.argv, [os.path.basename(executable), *args]
    if is_on("B", "PYTHONDONTWRITEBYTECODE"):
        config_set("write_bytecode", False)
    if is_on("O", "PYTHONOPTIMIZE"):
        config_set("optimization_level", line.switches.count("O") or 1)
    sys._xoptions.update((name, value or True) for name, _, value in (option.partition("=") for option in line.X))
    if digits := sys._xoptions.get("int_max_str_digits") or variables.get("PYTHONINTMAXSTRDIGITS"):
        sys.set_int_max_str_digits(int(digits))
    sys.warnoptions[:] = [*filter(None, variables.get("PYTHONWARNINGS", "").split(",")), *line.W]
    warnings._processoptions(sys.warnoptions)

    is_isolated = "I" in line.switches
    search = [os.path.abspath(path) for path in variables["PYTHONPATH"].split(":")] if variables.get("PYTHONPATH") else []
    sys.path[:0] = search
    _set_main(line, is_isolated or is_on("P", "PYTHONSAFEPATH"), search)
    atexit.register(_skip_teardown)
    _enter_virtual_environment()
    if "S" not in line.switches:
        if is_isolated or is_on("s", "PYTHONNOUSERSITE"):
            site.ENABLE_USER_SITE = False
        site.main()


def _open_streams(is_unbuffered, encoding_and_errors):
    encoding, _, errors = encoding_and_errors.partition(":")
    errors = errors or ("strict" if encoding else "surrogateescape")
    for fd, name in enumerate(("stdin", "stdout", "stderr")):
        mode = "w" if fd else "r"
        try:
            binary = open(fd, mode + "b", 0 if is_unbuffered and fd else -1, closefd=False)
        except OSError:
            stream = None
        else:
            getattr(binary, "raw", binary).name = f"<{name}>"
            handler = "backslashreplace" if fd == 2 else errors
            by_line = fd == 2 or (fd == 1 and kernel.call("isWatched", fd))
            stream = io.TextIOWrapper(binary, encoding or "utf-8", handler, "\n", by_line, is_unbuffered)
            stream.mode = mode
        setattr(sys, name, stream)
        setattr(sys, f"__{name}__", stream)


def _set_main(line, has_safe_path, search):
    """Tells `Py_RunMain` what to run. It works out `sys.path[0]` from the first argument."""
    main = line.main + "\n" if line.kind == "command" else line.main
    if line.kind == "file":
        main = os.path.join(os.getcwd(), main)
        try:
            os.stat(main)
        except OSError as error:
            # CPython's own message would have the C library's number in it.
            print(f"{sys.orig_argv[0]}: can't open file {main!r}: [Errno {error.errno}] {error.strerror}", file=sys.stderr)
            sys.exit(2)
    kernel.call("setMain", line.kind, raw(main), raw(line.argv[0]), has_safe_path)
    if not has_safe_path:
        search = [os.path.dirname(os.path.realpath(main)) if line.kind == "file" else ".", *search]
    for directory in search:
        _forget_shadowed(directory)


def _forget_shadowed(directory):
    """A script's own `random.py` must win over the preloaded one, as it would over the library's."""
    try:
        entries = os.listdir(directory)
    except OSError:
        return
    for entry in entries:
        name = entry.removesuffix(".py")
        if name not in preloaded or name in EARLY:
            continue
        if name != entry or os.path.exists(os.path.join(directory, entry, "__init__.py")):
            for module in [module for module in sys.modules if module.partition(".")[0] == name]:
                del sys.modules[module]


def _enter_virtual_environment():
    prefix = os.path.dirname(os.path.dirname(sys.executable))
    configuration = os.path.join(prefix, "pyvenv.cfg")
    site.PREFIXES[:] = ["/usr/local"]
    if prefix != sys.base_prefix and os.path.isfile(configuration):
        with open(configuration) as file:
            sees_system = "include-system-site-packages = true" in file.read()
        site.PREFIXES[:] = [prefix, "/usr/local"] if sees_system else [prefix]
        sys.prefix = sys.exec_prefix = prefix
        sysconfig.get_config_vars().update(base=prefix, platbase=prefix, prefix=prefix, exec_prefix=prefix)


_kept = []


def _skip_teardown():
    """The memory is about to be thrown away, so only the script's own modules need finalizing, to flush their files."""
    for name, module in list(sys.modules.items()):
        _kept.append(module)
        if preloaded.get(name) is module and name not in ("__main__", "sys", "builtins"):
            del sys.modules[name]
