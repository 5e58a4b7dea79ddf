"""Drives the kernels. Every estimator, the command line and Dask come through here."""
