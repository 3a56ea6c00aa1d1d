"""The models that can be installed, each pinned to a revision and to the hashes of its files. All are Apache-2.0."""

from typing import NamedTuple


class File(NamedTuple):
    name: str
    size: int
    sha256: str


class Network(NamedTuple):
    repository: str
    revision: str
    files: tuple[File, File, File]
    """Its configuration, tokenizer and weights."""


class Model(NamedTuple):
    name: str
    summary: str
    embedder: Network
    """Finds passages on the subject of a question."""
    reranker: Network
    """Reads a question with one passage or sentence, and says how well that answers it."""
    cost: int
    """Its time for a passage, where the English model's is 1."""

    @property
    def networks(self) -> dict[str, Network]:
        return {"embedder": self.embedder, "reranker": self.reranker}

    @property
    def download_bytes(self) -> int:
        return sum(file.size for network in self.networks.values() for file in network.files)


_MINILM = Network(
    "sentence-transformers/all-MiniLM-L6-v2",
    "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
    (
        File("config.json", 612, "953f9c0d463486b10a6871cc2fd59f223b2c70184f49815e7efbcab5d8908b41"),
        File("tokenizer.json", 466_247, "be50c3628f2bf5bb5e3a7f17b1f74611b2561a3a27eeab05e5aa30f411572037"),
        File("model.safetensors", 90_868_376, "53aa51172d142c89d9012cce15ae4d6cc0ca6895895114379cacb4fab128d9db"),
    ),
)
_MS_MARCO = Network(
    "cross-encoder/ms-marco-MiniLM-L6-v2",
    "233902d25c440f23af6f7d6e94d2946bac0bee0a",
    (
        File("config.json", 794, "380e02c93f431831be65d99a4e7e5f67c133985bf2e77d9d4eba46847190bacc"),
        File("tokenizer.json", 711_396, "d241a60d5e8f04cc1b2b3e9ef7a4921b27bf526d9f6050ab90f9267a1f9e5c66"),
        File("model.safetensors", 90_870_598, "821d1aa69520101d6e0737f78a042ae25b19e5cb9160701909d10434f4aeb0ae"),
    ),
)
_PARAPHRASE = Network(
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
    "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
    (
        File("config.json", 645, "6300193cb75e01cf80c96decef7187dfb33094d97cc1490b7ead6ff134476e4e"),
        File("tokenizer.json", 9_081_518, "2c3387be76557bd40970cec13153b3bbf80407865484b209e655e5e4729076b8"),
        File("model.safetensors", 470_641_600, "eaa086f0ffee582aeb45b36e34cdd1fe2d6de2bef61f8a559a1bbc9bd955917b"),
    ),
)
_MMARCO = Network(
    "cross-encoder/mmarco-mMiniLMv2-L12-H384-v1",
    "1427fd652930e4ba29e8149678df786c240d8825",
    (
        File("config.json", 891, "cc2cfe51aa3fd759d21d21acf5dfd6994aa67a3c9210636d22e143699d336c77"),
        File("tokenizer.json", 17_082_660, "62c24cdc13d4c9952d63718d6c9fa4c287974249e16b7ade6d5a85e7bbb75626"),
        File("model.safetensors", 470_592_698, "5daeca2481a76b5976a2bdc32f0a78532b6716da4f8cd3ff59460ef8d2f359b4"),
    ),
)

ENGLISH_MODEL = Model("english", "English documents and source code", _MINILM, _MS_MARCO, 1)
MULTILINGUAL_MODEL = Model("multilingual", "Other languages, and questions across languages", _PARAPHRASE, _MMARCO, 2)
MODELS = {model.name: model for model in (ENGLISH_MODEL, MULTILINGUAL_MODEL)}
