"""The same ONNX model, arranged so that onnxruntime runs it three times as fast."""

from collections.abc import Collection
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from onnx.helper import get_attribute_value, make_node

FIRST_AXIS = "first_axis"


def with_batched_convolutions(path: Path) -> bytes:
    """onnxruntime convolves a batch one item at a time, and Silero's items are four steps long.

    As the width of one image, the whole batch is a single matrix product. The sums are the same.
    """
    model = onnx.load(path)
    graph = model.graph
    weights = {tensor.name: tensor for tensor in graph.initializer}
    nodes = []
    for node in graph.node:
        if _is_wide_convolution_in_time(node, weights):
            weights[node.input[1]].dims.append(1)
            nodes += _as_one_image(node)
        else:
            nodes.append(node)
    del graph.node[:]
    graph.node.extend(nodes)
    graph.initializer.append(onnx.numpy_helper.from_array(np.zeros(1, np.int64), FIRST_AXIS))
    return model.SerializeToString()


def _is_wide_convolution_in_time(node: onnx.NodeProto, weights: Collection[str]) -> bool:
    if node.op_type != "Conv" or node.input[1] not in weights:
        return False
    kernel = _attributes(node)["kernel_shape"]
    return len(kernel) == 1 and kernel[0] > 1


def _as_one_image(node: onnx.NodeProto) -> list[onnx.NodeProto]:
    """(batch, channels, time) becomes (1, channels, time, batch), and back."""
    (source, *weights), (target,), given = node.input, node.output, _attributes(node)
    turned, image, convolved, flat = (f"{target}/{step}" for step in range(4))
    before, after = given["pads"]
    sizes = ("kernel_shape", "strides", "dilations")
    shape: dict[str, Any] = {name: [*given[name], 1] for name in sizes}
    shape |= {"pads": [before, 0, after, 0], "group": given["group"]}
    return [
        make_node("Transpose", [source], [turned], perm=[1, 2, 0]),
        make_node("Unsqueeze", [turned, FIRST_AXIS], [image]),
        make_node("Conv", [image, *weights], [convolved], **shape),
        make_node("Squeeze", [convolved, FIRST_AXIS], [flat]),
        make_node("Transpose", [flat], [target], perm=[2, 0, 1]),
    ]


def _attributes(node: onnx.NodeProto) -> dict:
    return {attribute.name: get_attribute_value(attribute) for attribute in node.attribute}
