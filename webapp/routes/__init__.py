"""HTTP: parse, call, return. Each module's `routes` blueprint is registered by the app."""
