"""A page's image reaches the model's request through the real Claude Code and Codex."""

import io
import json
import re
from base64 import b64decode

import pymupdf
import pytest
from PIL import Image

from tiny_context_fixtures.clients import MessagesModel, ResponsesModel, ToolCall, run_codex

pytestmark = pytest.mark.clients

COLOURS = [(255, 0, 0), (0, 255, 0), (0, 0, 255)]
LOOK = ToolCall("read_section", {"path": "scan.pdf", "locator": {"pages": "2-3"}, "image": True}, "tiny-context")


@pytest.fixture(autouse=True)
def scan(project):
    """Each page has a square of its own colour. The last is noisy, as a real scan is, and so is sent as JPEG."""
    with pymupdf.open() as pdf:
        for colour in COLOURS:
            page = pdf.new_page()
            if colour == COLOURS[-1]:
                Image.effect_noise((900, 1200), 12).save(noise := io.BytesIO(), "PNG")
                page.insert_image(page.rect, stream=noise.getvalue())
            page.draw_rect((200, 300, 400, 500), fill=[each / 255 for each in colour])
        pdf.save(project / "scan.pdf")


def assert_pages_arrived(request):
    sent = re.findall(r'(?:"data": "|;base64,)([\w+/=]{1000,})', json.dumps(request.body))
    images = [Image.open(io.BytesIO(b64decode(each))).convert("RGB") for each in sent]
    assert len(images) == 2
    for image, colour in zip(images, COLOURS[1:], strict=True):
        assert image.getpixel((image.width // 2, image.height // 2)) == pytest.approx(colour, abs=12)
        assert f"({image.width}×{image.height})" in request.results[0]


def test_claude_code_sends_the_pages(tiny_context, claude):
    tiny_context("setup", "claude-code", "--allow")
    model = MessagesModel([LOOK])
    claude("-p", "Hello.", "--permission-mode", "dontAsk", model=model)
    assert_pages_arrived(model.requests[-1])


@pytest.mark.parametrize("choice", [[], ["--model", "gpt-5.5"]], ids=["code mode", "function calls"])
def test_codex_sends_the_pages(tiny_context, home, project, choice):
    tiny_context("setup", "codex", "--allow")
    model = ResponsesModel([LOOK])
    done = run_codex("exec", *choice, "Hello.", cwd=project, home=home, model=model)
    assert done.returncode == 0, done.stderr
    assert_pages_arrived(model.requests[-1])
