"""The sandbox has no browser, so nothing opens."""


class Error(Exception):
    pass


def open(url, new=0, autoraise=True):
    return False


open_new = open_new_tab = open


def get(using=None):
    raise Error("could not locate runnable browser")
