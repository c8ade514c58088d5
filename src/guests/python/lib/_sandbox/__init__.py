"""Fits CPython for WebAssembly into the sandbox: what it lacks of a Unix is done here, by way of the kernel."""
