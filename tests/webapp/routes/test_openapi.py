import pytest
import schemathesis


@pytest.fixture(scope="module")
def document(server):
    return server.client.ok("GET", "/api/openapi.json")


def test_the_document_is_valid_openapi(document):
    schemathesis.openapi.from_dict(document).validate()


def test_every_call_says_what_it_does(document):
    calls = [call for path in document["paths"].values() for call in path.values()]
    assert [call["operationId"] for call in calls if not call["summary"]] == []


def test_a_body_is_described_by_its_settings(document):
    body = document["paths"]["/api/runs/{run}/sample"]["post"]["requestBody"]
    name = body["content"]["application/json"]["schema"]["$ref"].rpartition("/")[2]
    assert document["components"]["schemas"][name]["properties"]["top_p"]["maximum"] == 1


def test_an_upload_takes_bytes_and_a_query(document):
    upload = document["paths"]["/api/corpora"]["post"]
    assert list(upload["requestBody"]["content"]) == ["application/octet-stream"]
    assert {"name", "mode", "column"} <= {parameter["name"] for parameter in upload["parameters"]}
