"""Publishing a model of many files to an S3 server on loopback, with a delay added to each request."""

import sys
from pathlib import Path

import pyarrow as pa
from corpora import Data
from harness import duration, once, report

from ngramkit.storage.draft import drafting
from ngramkit.storage.manifest import Manifest, Order
from ngramkit.storage.places import Place
from ngramkit.storage.tables import write_table
from ngramkit.threads import in_threads

FILES = 2000
DELAY = 0.05


def publishing(_: Data) -> None:
    sys.path.append(str(Path(__file__).parent.parent / "tests"))
    from servers import moto, passing_to, serving

    with moto() as port, serving(passing_to(port)) as proxy:
        options = f"endpoint_override={proxy.address}&scheme=http&region=us-east-1&allow_bucket_creation=true"
        output = Place.parse(f"s3://dummy:dummy@bucket/model?{options}")
        for what in "to a new folder", "over as many old ones":
            seconds = _publish(output, proxy)
            report(f"Publishing {FILES:,} files {what}", duration(seconds), f"{len(proxy.requests):,} requests")


def _publish(output: Place, proxy) -> float:
    proxy.delay, table = 0, pa.table({"w1": ["word"], "count": [1]})
    with drafting(output, [], overwrite=True) as draft:
        parts = in_threads(lambda k: write_table(draft.folder, f"1grams/part-{k:05}", table), range(FILES), 8)
        manifest = Manifest([Order(files={name: size for part in parts for name, size in part.items()})])
        proxy.delay, proxy.requests = DELAY, []
        return once(lambda: draft.publish(manifest))
