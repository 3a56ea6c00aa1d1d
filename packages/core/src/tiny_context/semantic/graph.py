"""Turning the published weights of a BERT-like model into an ONNX graph with 8-bit weights.

That is a quarter of the size and several times as fast. The graph takes one text, so it needs no padding or mask.
"""

import json
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper
from safetensors.numpy import load_file

Array = np.ndarray[Any, Any]
_FUSED = "com.microsoft"
_WEIGHT_RANGE = 63
"""Seven bits. With eight, the sums overflow on x86 processors that lack VNNI."""


def convert(weights: Path, config: Path, to: Path) -> None:
    """The graph gives a score if the model has a classifier, and else the mean of the tokens' vectors."""
    graph = _Graph(load_file(weights), json.loads(config.read_bytes()))
    onnx.save(graph.model(), to)


class _Graph:
    def __init__(self, weights: dict[str, Array], config: dict[str, Any]) -> None:
        self._weights = {name.removeprefix("roberta.").removeprefix("bert."): each for name, each in weights.items()}
        self._config = config
        self._nodes: list[onnx.NodeProto] = []
        self._constants: list[TensorProto] = []

    def model(self) -> onnx.ModelProto:
        states = self._embeddings()
        for layer in range(self._config["num_hidden_layers"]):
            states = self._layer(states, f"encoder.layer.{layer}.")
        inputs = [helper.make_tensor_value_info(name, TensorProto.INT64, [1, "tokens"]) for name in ("ids", "types")]
        output = helper.make_tensor_value_info(self._head(states), TensorProto.FLOAT, None)
        graph = helper.make_graph(self._nodes, "encoder", inputs, [output], self._constants)
        versions = [helper.make_opsetid("", 17), helper.make_opsetid(_FUSED, 1)]
        return helper.make_model(graph, opset_imports=versions, ir_version=8)

    def _node(self, operator: str, *inputs: str | Array, **attributes: Any) -> str:
        names = [each if isinstance(each, str) else self._constant(each) for each in inputs]
        output = f"n{len(self._nodes)}"
        self._nodes.append(helper.make_node(operator, names, [output], **attributes))
        return output

    def _constant(self, value: Array) -> str:
        self._constants.append(numpy_helper.from_array(value, f"c{len(self._constants)}"))
        return str(self._constants[-1].name)

    def _embeddings(self) -> str:
        words, scales = _quantised(self._weights["embeddings.word_embeddings.weight"], 127)
        chosen = self._node("Cast", self._node("Gather", words, "ids"), to=TensorProto.FLOAT)
        chosen = self._node("Mul", chosen, self._node("Gather", scales[:, None], "ids"))
        types = self._weights["embeddings.token_type_embeddings.weight"]
        # RoBERTa has one type, and numbers its positions from after the padding token's.
        is_roberta = len(types) == 1
        first = self._config["pad_token_id"] + 1 if is_roberta else 0
        positions = self._weights["embeddings.position_embeddings.weight"][first:]
        placed = self._node("Slice", positions, np.array([0]), self._node("Shape", "ids", start=1))
        typed = self._node("Add", chosen, types if is_roberta else self._node("Gather", types, "types"))
        return self._normalised(typed, placed, "embeddings.")

    def _layer(self, states: str, prefix: str) -> str:
        parts = (self._dense(states, f"{prefix}attention.self.{part}") for part in ("query", "key", "value"))
        attended = self._node(
            "MultiHeadAttention", *parts, num_heads=self._config["num_attention_heads"], domain=_FUSED
        )
        attended = self._dense(attended, prefix + "attention.output.dense")
        states = self._normalised(attended, states, prefix + "attention.output.")
        widened = self._node("Gelu", self._dense(states, prefix + "intermediate.dense"), domain=_FUSED)
        return self._normalised(self._dense(widened, prefix + "output.dense"), states, prefix + "output.")

    def _head(self, states: str) -> str:
        for hidden, last in ("pooler.dense", "classifier"), ("classifier.dense", "classifier.out_proj"):
            if f"{last}.weight" in self._weights:
                first_token = self._node("Gather", states, np.array(0), axis=1)
                return self._exact_dense(self._node("Tanh", self._exact_dense(first_token, hidden)), last)
        return self._node("ReduceMean", states, axes=[1], keepdims=0)

    def _dense(self, states: str, name: str) -> str:
        weights, scales = _quantised(self._weights[f"{name}.weight"], _WEIGHT_RANGE)
        bias = self._weights[f"{name}.bias"]
        return self._node("DynamicQuantizeMatMul", states, weights.T.copy(), scales, "", bias, domain=_FUSED)

    def _exact_dense(self, states: str, name: str) -> str:
        return self._node("Gemm", states, self._weights[f"{name}.weight"], self._weights[f"{name}.bias"], transB=1)

    def _normalised(self, states: str, skipped: str, prefix: str) -> str:
        scale, bias = (self._weights[f"{prefix}LayerNorm.{part}"] for part in ("weight", "bias"))
        added = self._node("Add", states, skipped)
        return self._node("LayerNormalization", added, scale, bias, epsilon=self._config["layer_norm_eps"])


def _quantised(rows: Array, largest: int) -> tuple[Array, Array]:
    """Whole numbers, and each row's scale."""
    scales = np.maximum(np.abs(rows).max(axis=1), 1e-9) / np.float32(largest)
    return np.rint(rows / scales[:, None]).astype(np.int8), scales.astype(np.float32)
