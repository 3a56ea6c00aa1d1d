from samples import text_sample

_START = "<!doctype html>\n<h1>Plan</h1>\n<table><tr><th>id</th><th>text</th></tr>\n"
SAMPLES = {"HTML": text_sample(lambda number, text: f"<tr><td>{number}</td><td>{text}</td></tr>\n", _START, "</table>")}
