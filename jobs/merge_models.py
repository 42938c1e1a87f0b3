"""Add models together on a cluster, with the options of `ngramkit merge`:

spark-submit --master 'local[*]' jobs/merge_models.py january/ february/ -o model/
"""

from ngramkit.cli.models import merge

if __name__ == "__main__":
    merge(default_map={"master": "submit"})
