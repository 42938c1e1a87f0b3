"""A compiler pipeline for kernels, which never index from the end of an array.

Numba otherwise tests every index for a minus sign, which costs the searches an eighth of their time.
"""

from typing import Any

from numba import types
from numba.core import ir
from numba.core.compiler import CompilerBase, DefaultPassBuilder
from numba.core.compiler_machinery import FunctionPass, register_pass
from numba.core.ir_utils import build_definitions
from numba.core.untyped_passes import ReconstructSSA
from numba.extending import intrinsic


@intrinsic  # type: ignore[untyped-decorator]
def unsigned(_: Any, index: Any) -> Any:
    """The index, or each of a tuple of them, with its sign taken to be plus."""
    plain = types.UniTuple(types.uintp, len(index)) if isinstance(index, types.BaseTuple) else types.uintp
    return plain(index), lambda context, builder, _, args: context.cast(builder, args[0], index, plain)


@register_pass(mutates_CFG=False, analysis_only=False)
class UnsignIndices(FunctionPass):  # type: ignore[misc]
    _name = "ngramkit_unsign_indices"

    def __init__(self) -> None:
        super().__init__()

    def run_pass(self, state: Any) -> bool:
        for block in state.func_ir.blocks.values():
            block.body = [step for statement in block.body for step in _unsigned(statement, block.scope)]
        state.func_ir._definitions = build_definitions(state.func_ir.blocks)
        return True


def _unsigned(statement: Any, scope: Any) -> list[Any]:
    """`a[i]` becomes `a[unsigned(i)]`, to read or to write."""
    value = getattr(statement, "value", None)
    reads = isinstance(value, ir.Expr) and value.op == "getitem"
    if not (reads or isinstance(statement, ir.SetItem)):
        return [statement]
    access = statement.value if reads else statement
    at = statement.loc
    function, index = scope.make_temp(at), scope.make_temp(at)
    call, access.index = ir.Expr.call(function, [access.index], (), at), index
    return [ir.Assign(ir.Global("unsigned", unsigned, at), function, at), ir.Assign(call, index, at), statement]


class Pipeline(CompilerBase):  # type: ignore[misc]
    def define_pipelines(self) -> list[Any]:
        passes = DefaultPassBuilder.define_nopython_pipeline(self.state)
        passes.add_pass_after(UnsignIndices, ReconstructSSA)
        passes.finalize()
        return [passes]
