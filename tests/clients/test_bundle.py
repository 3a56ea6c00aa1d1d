"""The MCPB bundle passes its makers' validator, and works when started as its manifest says."""

import hashlib
import json
import os
import re
import subprocess
import sys
from pathlib import Path

import anyio
import jsonschema
import pytest
from mcp import Client, StdioServerParameters

from tiny_context_fixtures.clients import installed

pytestmark = pytest.mark.clients

BUILD = Path(__file__).parents[2] / "scripts/build_bundle.py"


def run(*command, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.fixture(scope="module")
def bundle(tmp_path_factory, executable):
    folder = tmp_path_factory.mktemp("dist")
    release = ["--name", "com.example/tiny-context", "--url", "https://example.com/downloads/"]
    run(sys.executable, BUILD, "--out", folder, *release, env=os.environ | {"UV": executable("uv")})
    return next(folder.glob("*.mcpb"))


def test_server_json_points_at_the_bundle(bundle):
    """The registry ships its schema in no package, so these are the rules of 2025-12-11 for the keys that we write."""
    digest = hashlib.sha256(bundle.read_bytes()).hexdigest()
    assert Path(f"{bundle}.sha256").read_text().split() == [digest, bundle.name]
    listing = json.loads(bundle.with_name("server.json").read_text())
    assert listing["name"] == "com.example/tiny-context"
    assert "/2025-12-11/" in listing["$schema"]
    assert set(listing) == {"$schema", "name", "description", "version", "packages"}
    assert 0 < len(listing["description"]) <= 100
    assert re.fullmatch(r"\d+\.\d+\.\d+", listing["version"])
    (package,) = listing["packages"]
    assert package["transport"] == {"type": "stdio"}
    assert (package["registryType"], package["fileSha256"]) == ("mcpb", digest)
    assert package["identifier"] == f"https://example.com/downloads/{bundle.name}"


def test_the_unpacked_bundle_is_valid_and_answers(bundle, planted, executable, tmp_path):
    unpacked, (folder, questions) = tmp_path / "my extension", planted
    run(installed("mcpb"), "unpack", bundle, unpacked)
    run(installed("mcpb"), "validate", unpacked / "manifest.json")
    manifest = json.loads((unpacked / "manifest.json").read_text())
    schemas = installed("mcpb").parents[1] / "@anthropic-ai/mcpb/schemas"
    schema = schemas / f"mcpb-manifest-v{manifest['manifest_version']}.schema.json"
    jsonschema.validate(manifest, json.loads(schema.read_text("utf-8")))
    launch = manifest["server"]["mcp_config"]
    values = {"${__dirname}": str(unpacked), "${user_config.roots}": str(folder)}
    server = StdioServerParameters(
        command=executable(launch["command"]),
        args=[values.get(word, word) for word in launch["args"]],
        env={name: value for name, value in os.environ.items() if name != "VIRTUAL_ENV"},
    )
    # As a host does on installing it.
    run(server.command, "sync", "--directory", unpacked, env=server.env)
    assert len(list(unpacked.glob(".venv/lib/*/site-packages/tiny_context_*.dist-info/direct_url.json"))) == 2

    async def ask():
        async with Client(server) as client:
            replies = [await client.call_tool(each.tool, each.arguments) for each in questions]
            return replies, await client.call_tool("file_map", {"path": __file__})

    replies, outside = anyio.run(ask)
    assert {question.tool for question in questions} == {tool["name"] for tool in manifest["tools"]}
    for question, reply in zip(questions, replies, strict=True):
        assert not question.missing_from(reply.content[0].text), reply
    assert outside.is_error
