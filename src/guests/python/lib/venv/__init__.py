"""Virtual environments, for `python3 -m venv`. Pyodide's standard library leaves the real module out."""

import os
import shlex
import shutil
import sys
from pathlib import Path

ACTIVATE = """\
# Source this file to use the virtual environment, and run `deactivate` to leave it.
if [ -n "${{_OLD_VIRTUAL_PATH-}}" ]; then PATH=$_OLD_VIRTUAL_PATH; fi
_OLD_VIRTUAL_PATH=$PATH
export VIRTUAL_ENV={path} VIRTUAL_ENV_PROMPT={name}
export PATH=$VIRTUAL_ENV/bin:$PATH
hash -r

deactivate() {{
    PATH=$_OLD_VIRTUAL_PATH
    unset _OLD_VIRTUAL_PATH VIRTUAL_ENV VIRTUAL_ENV_PROMPT
    unset -f deactivate
    hash -r
}}
"""


def create(env_dir, system_site_packages=False, clear=False, symlinks=True, with_pip=False, prompt=None, **_):
    root = Path(os.path.abspath(env_dir))
    version = "{}.{}".format(*sys.version_info)
    if clear and root.exists():
        shutil.rmtree(root)
    for directory in ("bin", "include", f"lib/python{version}/site-packages"):
        (root / directory).mkdir(parents=True, exist_ok=True)
    (root / ".gitignore").write_text("*\n")
    (root / "pyvenv.cfg").write_text(
        f"home = /usr/bin\ninclude-system-site-packages = {str(system_site_packages).lower()}\n"
        f"version = {sys.version.split()[0]}\n"
    )
    (root / "bin/activate").write_text(ACTIVATE.format(path=shlex.quote(str(root)), name=shlex.quote(prompt or root.name)))
    links = dict.fromkeys(("python", "python3", f"python{version}"), "python3")
    for name, target in (links | dict.fromkeys(("pip", "pip3") if with_pip else (), "pip")).items():
        (root / "bin" / name).unlink(missing_ok=True)
        (root / "bin" / name).symlink_to(f"/usr/bin/{target}")
