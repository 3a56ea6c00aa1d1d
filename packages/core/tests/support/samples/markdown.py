from samples import text_sample

SAMPLES = {
    "Markdown": text_sample(lambda number, text: f"| {number} | {text} |\n", "# Plan\n\n| id | text |\n|--|--|\n")
}
