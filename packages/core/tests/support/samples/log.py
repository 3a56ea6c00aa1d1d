from samples import text_sample

SAMPLES = {"log": text_sample(lambda number, text: f"2026-01-05 10:00:{number:02} INFO {text}\n")}
