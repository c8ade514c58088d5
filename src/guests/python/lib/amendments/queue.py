# The one in C would block the sandbox's only real thread.
SimpleQueue = _PySimpleQueue
