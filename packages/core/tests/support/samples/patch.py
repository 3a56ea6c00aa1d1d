from samples import text_sample

SAMPLES = {"patch": text_sample(lambda number, text: f"--- a/{number}\n+++ b/{number}\n@@ -0,0 +1 @@\n+{text}\n")}
