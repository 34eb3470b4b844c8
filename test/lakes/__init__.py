"""Tests of Iceberg and Delta tables, against their real writers and readers."""
