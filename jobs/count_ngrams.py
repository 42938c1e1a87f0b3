"""Count n-grams on a cluster, with the options of `ngramkit count`:

spark-submit --master 'local[*]' jobs/count_ngrams.py corpus/ -o model/
"""

from ngramkit.cli.models import count

if __name__ == "__main__":
    count(default_map={"master": "submit"})
