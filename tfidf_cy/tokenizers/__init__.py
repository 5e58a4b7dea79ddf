"""The built-in tokenizers. Each is a factory, found through an entry point like any plugin."""
