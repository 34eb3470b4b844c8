"""Runs sidekey and its peers side by side. Start it with `./run bench`."""
