from samples import text_sample

SAMPLES = {"CSV": text_sample(lambda number, text: f"{number},{text}\n", "id,text\n")}
