import argparse
import sys

from . import create

parser = argparse.ArgumentParser(prog="venv", description="Creates virtual Python environments.")
parser.add_argument("dirs", metavar="ENV_DIR", nargs="+")
parser.add_argument("--prompt")
parser.add_argument("--without-pip", dest="with_pip", action="store_false")
for switch in ("--system-site-packages", "--clear", "--symlinks", "--copies", "--upgrade", "--upgrade-deps"):
    parser.add_argument(switch, action="store_true")
options = vars(parser.parse_args())
try:
    for directory in options.pop("dirs"):
        create(directory, **options)
except OSError as error:
    sys.exit(f"Error: {error}")
