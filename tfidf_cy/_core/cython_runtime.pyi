"""Cython writes this module, for the other extensions alone. See setup.py."""
