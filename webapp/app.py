"""The Flask application."""

import importlib
import pkgutil
from typing import Any

import pydantic_core
from flask import Flask
from flask.json.provider import DefaultJSONProvider
from flask_compress import Compress
from werkzeug.middleware.proxy_fix import ProxyFix

from webapp import routes
from webapp.paths import shipped
from webapp.playground import Playground
from webapp.routes import guard


class JSON(DefaultJSONProvider):
    """Writes pydantic models and dataclasses too, and null for NaN and infinity."""

    def dumps(self, obj: Any, **kwargs: Any) -> str:
        return pydantic_core.to_json(obj, inf_nan_mode="null").decode()


def create_app(playground: Playground) -> Flask:
    app = Flask(__name__, static_folder=shipped("static"), template_folder=shipped("templates"))
    app.json = JSON(app)
    app.extensions["playground"] = playground
    app.config.update(
        COMPRESS_ALGORITHM="gzip", COMPRESS_LEVEL=1, COMPRESS_MIN_SIZE=4000, COMPRESS_STREAMS=False
    )
    if playground.settings.behind_proxy:
        app.wsgi_app = ProxyFix(app.wsgi_app, x_prefix=1)  # type: ignore[method-assign]
    Compress(app)
    guard.install(app)
    for module in pkgutil.iter_modules(routes.__path__, f"{routes.__name__}."):
        if blueprint := getattr(importlib.import_module(module.name), "routes", None):
            app.register_blueprint(blueprint)
    return app
