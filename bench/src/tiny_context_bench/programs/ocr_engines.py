"""Bare OCR engines. Reads `[engine, language data, [[image, language], ...]]`; prints each text and its CPU time."""

import json
import os
import sys
import time
from collections.abc import Callable

import pymupdf

Engine = Callable[[str, str], str]


def rapidocr(_: str) -> Engine:
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    from rapidocr import RapidOCR

    # Further threads spin as they wait, which would count against it.
    engine = RapidOCR(params={"EngineConfig.onnxruntime.intra_op_num_threads": 1, "Global.log_level": "error"})
    return lambda image, _: "\n".join(getattr(engine(image), "txts", None) or ())


def tesseract(data: str) -> Engine:
    def read(image: str, language: str) -> str:
        colours = pymupdf.Pixmap(pymupdf.csRGB, pymupdf.Pixmap(image))
        return str(pymupdf.open("pdf", colours.pdfocr_tobytes(language=language, tessdata=data))[0].get_text())

    return read


def main() -> None:
    name, data, pages = json.load(sys.stdin)
    read = {"rapidocr": rapidocr, "tesseract": tesseract}[name](data)
    results = []
    for image, language in pages:
        started = time.process_time()
        results.append((read(image, language), time.process_time() - started))
    print(json.dumps(results))


if __name__ == "__main__":
    main()
