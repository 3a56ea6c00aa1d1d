import json

from samples import blank_lines, text_sample


def _json(rows, padding):
    return (
        json.dumps([{"id": number, "text": text} for number, text in rows], indent=1) + blank_lines(padding)
    ).encode()


SAMPLES = {
    "JSON": _json,
    "JSONL": text_sample(lambda number, text: json.dumps({"id": number, "text": text}) + "\n"),
    "YAML": text_sample(lambda number, text: f"- id: {number}\n  text: {text}\n"),
    "TOML": text_sample(lambda number, text: f'[[items]]\nid = {number}\ntext = "{text}"\n'),
    "XML": text_sample(
        lambda number, text: f"<item><id>{number}</id><text>{text}</text></item>\n", "<items>\n", "</items>\n"
    ),
}
