"""Run once by the build, before it saves the interpreter's memory. What is imported here costs a run nothing."""

import sys

from . import errors

errors.install()

import sysconfig

# Its data lie in a module that is named after the platform, which is about to be renamed.
sysconfig.get_config_vars()
sysconfig._get_sysconfigdata_name = lambda name=sysconfig._get_sysconfigdata_name(): name

from . import processes, signals, system

for part in (system, signals, processes):
    part.install()

# None of these may keep anything of the environment, the clock or the random source that `startup` does not renew.
for name in """
    argparse ast base64 bisect collections contextlib copy csv dataclasses datetime decimal difflib encodings.ascii
    encodings.cp437 encodings.latin_1 encodings.utf_8_sig fnmatch fractions functools glob hashlib heapq importlib.util
    io itertools json linecache locale math operator pathlib pprint random re runpy shlex shutil site statistics string
    struct subprocess tempfile textwrap threading traceback typing urllib.parse warnings _strptime
""".split():
    __import__(name)

import gc

from . import startup

startup.preloaded.update(sys.modules)
system.identity.cache_clear()
gc.collect()
gc.freeze()
