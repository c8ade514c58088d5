# The sandbox's kernel starts programs, and takes all of a child's input at once.
from _sandbox.processes import fork_exec as _fork_exec

_USE_POSIX_SPAWN = False
_PIPE_BUF = 1024 * 1024


def _save_input(self, input, save=Popen._save_input):
    if self.stdin and input and not self.stdin.closed:
        os.set_blocking(self.stdin.fileno(), False)
    save(self, input)


Popen._save_input = _save_input
