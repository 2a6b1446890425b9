"""A real ONNX classifier that knows one word. Like Prompt Guard, it gives an attack far less than 0.5."""

import json

WORD = "zorblax"


def write(folder, labels=("BENIGN", "MALICIOUS"), attack=1):
    import numpy as np
    import onnx
    from onnx import TensorProto, helper, numpy_helper

    vocabulary = {"[UNK]": 0, "[CLS]": 1, "[SEP]": 2, WORD: 3}
    table = np.zeros((4, 2), np.float32)
    table[:, attack] = (-9, -9, -9, -4)
    graph = helper.make_graph(
        [
            helper.make_node("Gather", ["table", "input_ids"], ["rows"]),
            helper.make_node("ReduceMax", ["rows"], ["logits"], axes=[1], keepdims=0),
        ],
        "tiny",
        [helper.make_tensor_value_info("input_ids", TensorProto.INT64, ["batch", "tokens"])],
        [helper.make_tensor_value_info("logits", TensorProto.FLOAT, ["batch", 2])],
        [numpy_helper.from_array(table, "table")],
    )
    folder.mkdir(parents=True)
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 13)], ir_version=8)
    onnx.save(model, folder / "model.onnx")
    tokenizer = {
        "version": "1.0",
        "added_tokens": [],
        "truncation": {"max_length": 8, "stride": 0, "strategy": "LongestFirst", "direction": "Right"},
        "pre_tokenizer": {"type": "Whitespace"},
        "post_processor": {"type": "BertProcessing", "cls": ["[CLS]", 1], "sep": ["[SEP]", 2]},
        "model": {"type": "WordLevel", "vocab": vocabulary, "unk_token": "[UNK]"},
    }
    config = {"max_position_embeddings": 32, **({"id2label": dict(enumerate(labels))} if labels else {})}
    (folder / "tokenizer.json").write_text(json.dumps(tokenizer))
    (folder / "config.json").write_text(json.dumps(config))
    return folder
