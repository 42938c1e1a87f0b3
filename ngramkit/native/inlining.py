"""Compile a helper only as far as LLVM's code, which the kernels that call it take in.

Numba's own `overload` also makes machine code of each helper with all that it calls, and a wrapper for calling it from
C. Nothing runs either. Without them the first `segment` takes a tenth less time, and the speller compiles in under
half. This is not numba's documented API, so tests watch it and pyproject.toml caps numba's version.
"""

from collections.abc import Callable
from functools import cache, wraps
from typing import Any

from numba import config, types
from numba.core import codegen, compiler, registry
from numba.extending import lower_builtin, type_callable

from ngramkit.native.rewriting import rewritten

# In basic blocks. A small helper's loops are best optimised on their own: otherwise `correct` takes a fifth longer.
# A large one gains nothing from being optimised twice.
MOST_OPTIMISED = 300


class _ForLinking(codegen.JITCodeLibrary):
    def _optimize_final_module(self) -> None:
        if sum(1 for function in self._final_module.functions for _ in function.blocks) <= MOST_OPTIMISED:
            super()._optimize_final_module()

    def _finalize_final_module(self) -> None:
        self._finalized = True


def register(helper: Callable[..., Any], options: dict[str, Any]) -> None:
    """Let kernels call the helper."""

    @cache
    def compiled(*argument_types: Any) -> Any:
        return _compile(rewritten(helper), argument_types, options)

    @wraps(helper)
    def signature(*argument_types: Any) -> Any:
        return compiled(*map(types.unliteral, argument_types)).signature

    def call(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        own = compiled(*signature.args)
        context.add_linking_libs([own.library])
        return context.call_internal(builder, own.fndesc, signature, arguments)

    type_callable(helper)(lambda context: signature)
    lower_builtin(helper, types.VarArg(types.Any))(call)


def _compile(function: Callable[..., Any], argument_types: tuple[Any, ...], options: dict[str, Any]) -> Any:
    target, flags = registry.cpu_target, compiler.Flags()
    is_inlined = not config.BOUNDSCHECK  # With the checks, the speller would take minutes to compile.
    target.options.parse_as_flags(flags, {**options, "nopython": True, "forceinline": is_inlined})
    flags.no_compile = flags.no_cpython_wrapper = True
    library = _ForLinking(target.target_context.codegen(), function.__name__)
    contexts = target.typing_context, target.target_context
    return compiler.compile_extra(*contexts, function, argument_types, None, flags, {}, library)
