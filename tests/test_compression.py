"""A compressed file gives all of its text, or an error."""

import bz2
import gzip
import lzma
import random
import sys
from itertools import accumulate

import pytest
from support import zipf_text

from ngramkit import NgramkitError
from ngramkit.reading.options import Reading
from ngramkit.reading.splits import Split
from ngramkit.reading.text import read_text
from ngramkit.storage.places import Place

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

CODECS = {
    "gz": gzip.compress,
    "bz2": bz2.compress,
    "xz": lzma.compress,
    "zst": lambda data: zstd.compress(data, options={zstd.CompressionParameter.checksum_flag: 1}),
}
PARTS = [zipf_text(20, words=50, seed=seed).encode() for seed in range(10)]


def read(path, data):
    """The file's text, or None if it is refused. Not even --skip-bad may let a damaged one through."""
    path.write_bytes(data)
    try:
        return b"".join(read_text([Split(Place.parse(path), len(data))], Reading(skip_bad=True))).removesuffix(b"\n")
    except NgramkitError as error:
        assert path.name in str(error)
        return None


@pytest.mark.parametrize("codec", CODECS)
def test_a_flipped_bit_loses_no_text_in_silence(tmp_path, codec):
    whole, rng = b"".join(map(CODECS[codec], PARTS)), random.Random(0)
    assert read(tmp_path / f"a.{codec}", whole) == b"".join(PARTS)
    for at in range(len(whole)):
        data = bytearray(whole)
        data[at] ^= 1 << rng.randrange(8)
        assert read(tmp_path / f"a.{codec}", data) in (None, b"".join(PARTS)), at


@pytest.mark.parametrize("codec", CODECS)
def test_a_cut_inside_a_stream_is_refused(tmp_path, codec):
    streams = list(map(CODECS[codec], PARTS[:3]))
    whole, ends = b"".join(streams), set(accumulate(map(len, streams)))
    assert [size for size in range(1, len(whole)) if read(tmp_path / f"a.{codec}", whole[:size]) is not None] == sorted(
        ends
    )[:-1]


@pytest.mark.parametrize("codec", CODECS)
def test_text_appended_to_a_compressed_file_is_refused(tmp_path, codec):
    assert read(tmp_path / f"a.{codec}", CODECS[codec](PARTS[0]) + PARTS[1]) is None


def test_xz_streams_may_be_padded(tmp_path):
    data = b"".join(lzma.compress(part) + bytes(4 * 10**k) for k, part in enumerate(PARTS[:7]))
    assert read(tmp_path / "a.xz", data) == b"".join(PARTS[:7])


def test_zstd_may_open_with_a_skippable_frame(tmp_path):
    frame = b"\x50\x2a\x4d\x18\4\0\0\0size"
    assert (
        read(tmp_path / "a", frame + CODECS["zst"](PARTS[0]) + frame + CODECS["zst"](PARTS[1])) == PARTS[0] + PARTS[1]
    )


def test_a_browser_may_have_unpacked_a_file_and_kept_its_name(tmp_path):
    assert read(tmp_path / "a.gz", PARTS[0]) == PARTS[0]
