"""The HTTP API's description, worked out from the routes, so that it cannot fall behind them."""

import importlib.metadata
import inspect
import re
from collections.abc import Callable
from typing import Any, get_type_hints

from flask import current_app
from pydantic import BaseModel
from pydantic.json_schema import models_json_schema
from werkzeug.routing import Rule

from model.config import CONFIGS
from webapp.routes.download import TYPES
from webapp.routes.kit import Answer, Routes, read_body

routes = Routes("openapi", __name__, url_prefix="/api")

ARGUMENT = re.compile(r"<(?:[^<>]+:)?(\w+)>")
SCHEMAS = "#/components/schemas/{model}"


class Problem(BaseModel):
    message: str
    field: str | None = None


class Refusal(BaseModel):
    """Why a request was refused, and which of its fields is at fault."""

    error: Problem


@routes.get("/openapi.json")
def openapi() -> Answer:
    """This API as an OpenAPI document."""
    views = [
        (rule, inspect.unwrap(current_app.view_functions[rule.endpoint]))
        for rule in current_app.url_map.iter_rules()
        if rule.rule.startswith(("/api/", "/healthz"))
    ]
    bodies = [body for _, view in views if (body := get_type_hints(view).get("body"))]
    models = dict.fromkeys([Refusal, *CONFIGS.values(), *bodies])
    references, schemas = models_json_schema(
        [(model, "validation") for model in models], ref_template=SCHEMAS
    )
    reference = {model: references[model, "validation"] for model in models}
    paths: Answer = {}
    for rule, view in views:
        for method in sorted((rule.methods or set()) - {"HEAD", "OPTIONS"}):
            path = paths.setdefault(ARGUMENT.sub(r"{\1}", rule.rule), {})
            path[method.lower()] = _operation(rule, view, reference)
    return {
        "openapi": "3.1.0",
        "info": {"title": "LM Playground", "version": importlib.metadata.version("lm-playground")},
        "paths": paths,
        "components": {"schemas": schemas["$defs"]},
    }


def _operation(rule: Rule, view: Callable[..., Any], reference: dict[type, Answer]) -> Answer:
    takes = get_type_hints(view)
    description = " ".join((view.__doc__ or "").split())
    operation: Answer = {
        "operationId": rule.endpoint,
        "tags": [rule.endpoint.partition(".")[0]],
        "summary": re.split(r"(?<=\.) ", description)[0],
        "description": description,
        "parameters": [
            {"name": name, "in": "path", "required": True, "schema": {"type": "string"}}
            for name in ARGUMENT.findall(rule.rule)
        ],
        "responses": {
            "2XX": {"description": "Done.", "content": {_answer_type(rule): {}}},
            "default": {"description": "Refused.", "content": _json(reference[Refusal])},
        },
    }
    if "query" in takes:
        query = takes["query"].model_json_schema()
        operation["parameters"] += [
            {"name": name, "in": "query", "required": name in query.get("required", ())}
            | {"schema": schema}
            for name, schema in query["properties"].items()
        ]
    if "body" in takes:
        required = any(field.is_required() for field in takes["body"].model_fields.values())
        operation["requestBody"] = {
            "required": required,
            "content": _json(reference[takes["body"]]),
        }
    elif read_body.__name__ in view.__code__.co_names:  # it takes a file's bytes
        file = {"schema": {"type": "string", "format": "binary"}}
        operation["requestBody"] = {"required": True, "content": {"application/octet-stream": file}}
    return operation


def _answer_type(rule: Rule) -> str:
    if rule.rule.endswith("/events"):
        return "text/event-stream"
    return TYPES.get(rule.rule.rpartition(".")[2], "application/json")


def _json(schema: Answer) -> Answer:
    return {"application/json": {"schema": schema}}
