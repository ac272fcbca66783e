"""The server around the models."""
