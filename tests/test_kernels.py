"""A kernel gives one answer however it is run, and is compiled when that pays."""

import os
import subprocess
import sys

import numba
import numpy as np
import pytest
from numba.core.codegen import JITCodeLibrary
from support import every_feature, run

from ngramkit.native.bits import load_seven
from ngramkit.native.compiler import OPTIONS, compile_kernel
from ngramkit.native.jit import HELPERS, helper


@helper
def _item(values, at):
    return values[at]


def _sum_of_two(values, at):
    return _item(values, at) + values[0]


def _word(data, at):
    return load_seven(data, at)


def compiled(function):
    return compile_kernel(function, HELPERS)


def test_every_kernel_gives_the_same_answers_interpreted_and_compiled(tmp_path):
    interpreted = every_feature(tmp_path / "interpreted", NGRAMKIT_JIT="never")
    assert interpreted["idle"] == []
    assert every_feature(tmp_path / "compiled", NGRAMKIT_JIT="always") == interpreted


def test_with_numba_switched_off_all_is_interpreted(sample):
    code = "import ngramkit; print({ngramkit.segment('ofthe')[1] for _ in range(2000)})"
    run("segment", "warm")
    off = os.environ | {"NUMBA_DISABLE_JIT": "1", "NGRAMKIT_JIT": "always"}
    assert subprocess.check_output([sys.executable, "-c", code], env=off, text=True) == "{'the'}\n"
    assert run("correct", "-m", sample, "we the peeple", env=off).stdout == "we the people\n"


def test_numbers_from_narrow_arrays_add_as_they_do_in_python():
    floats = np.array([1e8, 1], np.float32)
    assert compiled(_sum_of_two)(floats, 1) == 100_000_001
    assert compiled(_sum_of_two)(np.array([200, 200], np.uint8), 1) == 400


@pytest.mark.skipif(not numba.config.BOUNDSCHECK, reason="NUMBA_BOUNDSCHECK is off")
@pytest.mark.parametrize(("function", "at"), [(_sum_of_two, 9), (_sum_of_two, -1), (_word, 2)])
def test_the_tests_run_with_bounds_checks(function, at):
    assert compiled(function)(np.zeros(9, np.uint8), 1) == 0
    with pytest.raises(IndexError):
        compiled(function)(np.zeros(9, np.uint8), at)


def test_numba_still_leaves_out_reference_counts():
    """`_nrt=False` is not documented, so a release of numba might ignore it."""
    ours, usual = numba.njit(_swapped, **OPTIONS), numba.njit(_swapped)
    for kernel in ours, usual:
        assert kernel(np.zeros(3), np.ones(3), 3) == 1
    counts = ["@NRT_decref(" in kernel.inspect_llvm(kernel.signatures[0]) for kernel in (ours, usual)]
    assert counts == [False, True]


def test_numba_still_makes_no_code_that_nothing_runs():
    """What `inlining` overrides is private. If it were renamed it would run again, and only the wait would tell."""
    assert {"_optimize_final_module", "_finalize_final_module"} <= set(dir(JITCodeLibrary))
    ours, usual = numba.njit(_swapped, **OPTIONS), numba.njit(_swapped)
    for kernel in ours, usual:
        assert kernel(np.zeros(3), np.ones(3), 3) == 1
    assert ["@cfunc." in kernel.inspect_llvm(kernel.signatures[0]) for kernel in (ours, usual)] == [False, True]


def _swapped(one, other, turns):
    for _ in range(turns):
        one, other = other, one
    return one[0]


@pytest.mark.parametrize(
    ("call", "is_compiled"), [("segmentations(text, 1)", False), ("segmentations(text, 500)", True)]
)
def test_a_kernel_is_compiled_by_the_measure_of_its_work(call, is_compiled):
    code = f"import ngramkit, sys; text = 'nowhere' * 2; ngramkit.Segmenter().{call}; print('numba' in sys.modules)"
    run("segment", "warm")
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == f"{is_compiled}\n"
