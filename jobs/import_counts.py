"""Import count tables on a cluster, with the options of `ngramkit import`:

spark-submit --master 'local[*]' jobs/import_counts.py books/ -o model/
"""

from ngramkit.cli.models import import_counts

if __name__ == "__main__":
    import_counts(default_map={"master": "submit"})
