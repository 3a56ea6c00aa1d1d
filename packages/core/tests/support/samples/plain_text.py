from samples import text_sample

SAMPLES = {"text": text_sample(lambda number, text: f"Item {number} is this: {text}.\n\n")}
