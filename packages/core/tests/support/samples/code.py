from samples import text_sample

SAMPLES = {"code": text_sample(lambda number, text: f'function item{number}() {{\n  return "{text}";\n}}\n')}
