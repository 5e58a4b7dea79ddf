"""The public classes: parameters and methods, thin over the engine."""
