# Pyodide's message would send a script to its JavaScript.
def load_tzdata(key):
    raise ZoneInfoNotFoundError(f"No time zone found with key {key}")
