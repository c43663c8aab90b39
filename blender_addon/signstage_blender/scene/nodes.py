"""Shader graphs written as expressions."""

from typing import Any

import bpy

Socket = Any


class Graph:
    """The emptied node tree of a material, world or light."""

    def __init__(self, owner: Any) -> None:
        if owner.node_tree is None:  # Blender 5 always has one
            owner.use_nodes = True
        self.tree = owner.node_tree
        self.tree.nodes.clear()

    def add(self, kind: str, inputs: dict[str | int, Any] | None = None, **properties: Any) -> Any:
        """A `ShaderNode<kind>`. Each input is a socket to link or a constant."""
        node = self.tree.nodes.new(f"ShaderNode{kind}")
        count = len(self.tree.nodes)
        node.location = (count // 4 * 260, count % 4 * -240)
        for name, value in properties.items():
            setattr(node, name, value)
        for key, value in (inputs or {}).items():
            if isinstance(value, bpy.types.NodeSocket):
                self.tree.links.new(value, node.inputs[key])
            else:
                put(node.inputs[key], value)
        return node

    def out(self, kind: str, inputs: dict[str | int, Any] | None = None, **properties: Any) -> Socket:
        return self.add(kind, inputs, **properties).outputs[0]

    def math(self, operation: str, *operands: Any) -> Socket:
        return self.out("Math", dict(enumerate(operands)), operation=operation)

    def vector(self, operation: str, *operands: Any) -> Socket:
        node = self.add("VectorMath", dict(enumerate(operands)), operation=operation)
        return node.outputs["Value" if operation == "DOT_PRODUCT" else "Vector"]

    def mix(self, share: Any, first: Socket, second: Socket) -> Socket:
        return self.out("MixShader", {0: share, 1: first, 2: second})

    def plus(self, first: Socket, second: Socket) -> Socket:
        return self.out("AddShader", {0: first, 1: second})

    def slopes(self, direction: Socket) -> Socket:
        """The vector (x / y, z / y, 0)."""
        x, y, z = self.add("SeparateXYZ", {0: direction}).outputs
        return self.out("CombineXYZ", {0: self.math("DIVIDE", x, y), 1: self.math("DIVIDE", z, y)})


def put(socket: Socket, value: Any) -> None:
    socket.default_value = (*value, 1.0) if socket.type == "RGBA" else value


def assign(owner: Any, **values: Any) -> None:
    """Set only what differs, since Cycles synchronises again whatever is written to."""
    for name, value in values.items():
        if getattr(owner, name) != value:
            setattr(owner, name, value)
