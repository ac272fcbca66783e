"""Makers of the parts of the docs that come from the product itself. `make docs` runs them."""
