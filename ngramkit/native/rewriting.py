"""A kernel's source as numba gets it. Two things that hold for every kernel are spelled out here, and not in each.

    row[i + 1].gap    becomes    widened(row[unsigned(i + 1)].gap)

No index is negative. Numba otherwise tests each for a minus sign, which costs the searches a sixth of their time.
A number that is read from an array has 64 bits, as it does in Python. Numba otherwise adds 32-bit floats as such,
and compiles a helper again for each width that it is given.
"""

import ast
from collections.abc import Callable
from functools import cache
from types import CodeType, FunctionType
from typing import Any, cast

from ngramkit.native.instructions import unsigned, widened
from ngramkit.native.sources import source_of


def rewritten(function: Callable[..., Any]) -> Callable[..., Any]:
    filename = function.__code__.co_filename
    code = _rewritten_functions(filename)[function.__name__]
    return FunctionType(code, {**function.__globals__, "unsigned": unsigned, "widened": widened})


@cache
def _rewritten_functions(filename: str) -> dict[str, CodeType]:
    module = ast.fix_missing_locations(_Rewriter().visit(ast.parse(source_of(filename))))
    return {code.co_name: code for code in compile(module, filename, "exec").co_consts if isinstance(code, CodeType)}


class _Rewriter(ast.NodeTransformer):
    def visit_Subscript(self, node: ast.Subscript | ast.Attribute) -> ast.expr:
        path = self._with_unsigned_indices(node)
        return _call("widened", path) if isinstance(node.ctx, ast.Load) else path

    visit_Attribute = visit_Subscript

    def _with_unsigned_indices(self, node: ast.expr) -> ast.expr:
        """Go down a path such as `row[i].gap`."""
        if not isinstance(node, ast.Subscript | ast.Attribute):
            return cast(ast.expr, self.visit(node))
        node.value = self._with_unsigned_indices(node.value)
        if isinstance(node, ast.Subscript):
            node.slice = self._unsigned(node.slice)
        return node

    def _unsigned(self, index: ast.expr) -> ast.expr:
        if isinstance(index, ast.Constant):  # It may index a tuple.
            return index
        if isinstance(index, ast.Tuple):
            return ast.Tuple([self._unsigned(axis) for axis in index.elts], ast.Load())
        return _call("unsigned", self._with_unsigned_indices(index))


def _call(name: str, argument: ast.expr) -> ast.expr:
    return ast.Call(ast.Name(name, ast.Load()), [argument], [])
