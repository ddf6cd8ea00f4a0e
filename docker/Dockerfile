# Two images: --target annotator and --target elasticsearch. Build from the top of the checkout.
ARG ELASTIC_VERSION=9.5.3

FROM elasticsearch:${ELASTIC_VERSION} AS engine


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


FROM annotator AS plugin
COPY --from=engine /usr/share/elasticsearch /usr/share/elasticsearch
RUN spellout plugin build --engine-home /usr/share/elasticsearch --output /tmp/spellout.zip


FROM engine AS elasticsearch
COPY --from=plugin --chmod=644 /tmp/spellout.zip /opt/spellout.zip
RUN elasticsearch-plugin install --batch file:///opt/spellout.zip
