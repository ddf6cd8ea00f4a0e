# Three images: --target annotator, elasticsearch or opensearch. Build from the top of the checkout.
ARG ELASTIC_VERSION=9.5.3
ARG OPENSEARCH_VERSION=3.8.0

FROM elasticsearch:${ELASTIC_VERSION} AS elasticsearch-server
FROM opensearchproject/opensearch:${OPENSEARCH_VERSION} AS opensearch-server


FROM python:3.11-slim AS annotator
# Debian keeps only the newest version of a package, so a pin would soon fail.
# hadolint ignore=DL3008
RUN apt-get update && apt-get install -y --no-install-recommends libgomp1 && rm -rf /var/lib/apt/lists/*
# A model learned with --context needs the extra of that name: --build-arg EXTRAS=files,transformer.
ARG EXTRAS=files
RUN --mount=target=/source pip install --no-cache-dir --constraint /source/constraints.txt "/source[${EXTRAS}]"
RUN useradd --uid 10001 --create-home spellout && install -d -o spellout /model
USER 10001
WORKDIR /home/spellout
ENV SPELLOUT_MODEL=/model
EXPOSE 8750
HEALTHCHECK --interval=10s --start-period=30s \
    CMD ["python", "-c", "import urllib.request; urllib.request.urlopen('http://127.0.0.1:8750/health', timeout=5)"]
ENTRYPOINT ["spellout"]
CMD ["serve", "--host", "0.0.0.0"]


FROM annotator AS elasticsearch-plugin
COPY --from=elasticsearch-server /usr/share/elasticsearch /usr/share/elasticsearch
RUN spellout plugin build --engine-home /usr/share/elasticsearch --output /tmp/spellout.zip


FROM elasticsearch-server AS elasticsearch
COPY --from=elasticsearch-plugin --chmod=644 /tmp/spellout.zip /opt/spellout.zip
RUN elasticsearch-plugin install --batch file:///opt/spellout.zip


FROM annotator AS opensearch-plugin
COPY --from=opensearch-server --chown=10001 /usr/share/opensearch /usr/share/opensearch
RUN spellout plugin build --engine-home /usr/share/opensearch --output /tmp/spellout.zip


FROM opensearch-server AS opensearch
COPY --from=opensearch-plugin --chmod=644 /tmp/spellout.zip /opt/spellout.zip
RUN /usr/share/opensearch/bin/opensearch-plugin install --batch file:///opt/spellout.zip
