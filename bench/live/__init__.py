"""Lookups and writes on a table that is being served."""
