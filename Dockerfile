# An image for Spark on Kubernetes. Spark's own images have Python 3.10, so their Spark and Java are put beside a newer one.
ARG SPARK_VERSION=4.3.0
ARG PYTHON_VERSION=3.15
FROM spark:${SPARK_VERSION}-scala2.13-java17-ubuntu AS spark

FROM python:${PYTHON_VERSION}-slim
RUN apt-get update \
    && apt-get install -y --no-install-recommends libnss-wrapper procps tini \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 185 --create-home spark
COPY --from=spark /opt/java/openjdk /opt/java/openjdk
COPY --from=spark --chown=spark /opt/spark /opt/spark
COPY --from=spark /opt/entrypoint.sh /opt/decom.sh /opt/

COPY pyproject.toml README.md LICENSE NOTICE /tmp/source/
COPY ngramkit /tmp/source/ngramkit
ARG PANDAS=pandas
RUN pip install --no-cache-dir /tmp/source "$PANDAS" && rm -r /tmp/source
COPY jobs /opt/ngramkit

ENV JAVA_HOME=/opt/java/openjdk SPARK_HOME=/opt/spark PATH=/opt/java/openjdk/bin:$PATH
WORKDIR /opt/spark/work-dir
USER spark
ENV NGRAMKIT_CACHE=/home/spark/cache
RUN ngramkit prepare
ENTRYPOINT ["/opt/entrypoint.sh"]
