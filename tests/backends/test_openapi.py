import json
import re
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
import yaml

from agentsynth.errors import BadInput
from agentsynth.sandbox.worker import web

STRING = {"type": "string"}
PET = {"$ref": "#/components/schemas/Pet"}


def body(schema, kind="application/json"):
    return {"requestBody": {"required": True, "content": {kind: {"schema": schema}}}}


def document(**paths):
    search = [
        {"name": "tag", "in": "query", "schema": {"type": "array", "items": STRING}},
        {"name": "ids", "in": "query", "explode": False, "schema": {"type": "array"}},
        {"name": "sold", "in": "query", "schema": {"type": "boolean"}},
        {"name": "X-Key", "in": "header", "required": True, "schema": STRING},
        {"name": "X-Trace", "in": "header", "schema": STRING},
    ]
    pet = {
        "properties": {
            "id": {"type": "integer", "readOnly": True},
            "age": {"type": "integer", "minimum": 0, "exclusiveMinimum": True, "nullable": True},
            "mother": PET,
            "example": STRING,
        },
        "required": ["id"],
    }
    named = {"type": "object", "properties": {"name": STRING}, "required": ["name"]}
    return {
        "openapi": "3.0.3",
        "paths": {
            "/pets": {
                "get": {"parameters": search},
                "post": {"operationId": "pets.add"} | body(PET),
            },
            "/pets/{name}": {
                "parameters": [{"name": "name", "in": "path", "schema": STRING}],
                "put": {"operationId": "replace"} | body(PET),
                "patch": {"operationId": "tag"}
                | body({"properties": {"tags": {"type": "array"}}}, web.FORM),
            },
        }
        | {f"/{name}": item for name, item in paths.items()},
        "components": {"schemas": {"Pet": {"allOf": [named, pet]}}},
    }


@pytest.fixture
def pets(load, tmp_path):
    def pets(content=None, name="api.yaml", **source):
        content = yaml.safe_dump(document()) if content is None else content
        (tmp_path / name).write_text(content, "utf-8")
        service = {"image": "pets", "ready": 80, "reset": "reset", "snapshot": "snapshot"}
        tools = {"openapi": name, "url": "http://api/v1", "headers": {"x-key": 7}} | source
        tasks = {"greet": {"say": "Hello", "solution": [{"reply": "Hello."}]}}
        return load({"services": {"api": service}, "tools": tools, "tasks": tasks})

    return pets


def test_operations_become_flat_tools(pets):
    scenario = pets()
    effects = {name: how["effect"] for name, how in scenario.blueprint.tools.items()}
    assert effects == {
        "get_pets": "read",
        "pets_add": "write",
        "replace": "idempotent",
        "tag": "write",
    }
    added = scenario.schemas["pets_add"]["parameters"]
    assert added["required"] == ["name"]
    assert added["properties"] == {
        "name": STRING,
        "age": {"type": ["integer", "null"], "exclusiveMinimum": 0},
        "mother": {"type": "object"},
        "example": STRING,
    }
    assert scenario.schemas["replace"]["parameters"]["required"] == ["name", "body"]
    assert "X-Key" not in scenario.schemas["get_pets"]["parameters"]["properties"]
    as_json = pets("\ufeff" + json.dumps(document(), indent="\t"), "API.JSON")
    assert as_json.schemas == scenario.schemas
    assert pets(effects={"tag": "read"}, only="tag").blueprint.tools["tag"]["effect"] == "read"


class Echo(BaseHTTPRequestHandler):
    def answer(self):
        content = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
        self.send_response(404 if "nobody" in self.path else 200)
        self.end_headers()
        self.wfile.write(f"{self.command} {self.path} {self.headers['X-Key']} {content}".encode())

    do_GET = do_POST = do_PUT = do_PATCH = answer


def test_arguments_go_where_the_document_says_and_stay_text(pets):
    tools = pets().blueprint.tools
    with HTTPServer(("127.0.0.1", 0), Echo) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()

        def call(tool, **arguments):
            url = f"http://127.0.0.1:{server.server_port}/v1"
            return web.call(tools[tool] | {"url": url}, arguments, 30, 1000)

        search = call("get_pets", tag=["a&b", "猫"], ids=[1, 2], sold=False)
        assert search == ("GET /v1/pets?tag=a%26b&tag=%E7%8C%AB&ids=1%2C2&sold=false 7", False)
        assert call("pets_add", name="Rex", age=None)[0].endswith('{"name": "Rex", "age": null}')
        assert call("replace", name="a/b?c", body={})[0] == "PUT /v1/pets/a%2Fb%3Fc 7 {}"
        assert call("tag", name="nobody", tags=[1, 2]) == (
            "Error: 404 Not Found. PATCH /v1/pets/nobody 7 tags=1&tags=2",
            True,
        )
        assert call("tag", name="..") == ("Error: name cannot be '..'", True)
        assert call("get_pets", **{"X-Trace": "a\r\nX-Key: 8"})[1]
        server.shutdown()


def doubling():
    data = document(big={"post": body({"$ref": "#/components/schemas/0"})})
    for n in range(20):
        below = {"$ref": f"#/components/schemas/{n + 1}"} if n < 19 else STRING
        data["components"]["schemas"][str(n)] = {"properties": {"a": below, "b": below}}
    return data


@pytest.mark.parametrize(
    ("data", "words"),
    [
        ({"swagger": "2.0"}, "must be converted"),
        ({"openapi": "3.1.0"}, "its `paths` cannot be read"),
        (
            document(photo={"post": body({}, "image/png")}),
            "image/png, not JSON or a form. Leave it",
        ),
        (document(far={"post": body({"$ref": "other.yaml#/A"})}), "Bundle the document"),
        (document(lost={"post": body({"$ref": "#/nowhere"})}), "does not exist"),
        (document(odd={"post": body({"type": "text"})}), "its schema is not valid"),
        (document(**{"a/{b}": {"get": {}}}), "`b` is not declared"),
        (document(empty={"get": None}), "cannot be read"),
        (doubling(), "expands to over"),
    ],
)
def test_what_cannot_become_a_tool_is_named(pets, data, words):
    with pytest.raises(BadInput, match=re.escape(words)):
        pets(json.dumps(data), "api.json")
