"""Refusals that need another status than an InputError's 400."""

from model.errors import InputError


class WrongCode(InputError):
    status = 403


class NotFound(InputError):
    status = 404


class Conflict(InputError):
    """The request is fine, but not while things stand as they do."""

    status = 409


class TooLarge(InputError):
    status = 413


class TooMany(InputError):
    status = 429


class Unavailable(InputError):
    """The workers could not do it."""

    status = 503


class DiskFull(InputError):
    status = 507
