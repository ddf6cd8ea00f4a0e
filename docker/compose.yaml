# A stack to try on one machine: security is off, so every port is on loopback. See docs/install.md.
name: spellout

x-spellout: &spellout
  build:
    context: ..
    dockerfile: docker/Dockerfile
    target: annotator
    args:
      EXTRAS: ${SPELLOUT_EXTRAS:-files}
  environment:
    SPELLOUT_TOKEN: &token ${SPELLOUT_TOKEN:?set it to a long random secret}
    SPELLOUT_CURATOR_TOKEN: ${SPELLOUT_CURATOR_TOKEN:-}
    SPELLOUT_READ_TOKEN: ${SPELLOUT_READ_TOKEN:-}
    SPELLOUT_URL: http://elasticsearch:9200
    SPELLOUT_DASHBOARDS_URL: http://kibana:5601
  volumes:
    - model:/model
    - ${SPELLOUT_DOCS:-../examples/wiki}:/docs:ro

x-step: &step
  <<: *spellout
  healthcheck:
    disable: true

services:
  annotator:
    <<: *spellout
    # Plain HTTP stays within this stack's own network.
    command: [run, wiki, --learn-every, 24h, --all-readable, --host, 0.0.0.0, --allow-http]
    ports: ["127.0.0.1:8750:8750"]
    # Longer than the annotator takes to finish the requests in progress.
    stop_grace_period: 30s
    depends_on:
      learn: { condition: service_completed_successfully }

  elasticsearch:
    build:
      context: ..
      dockerfile: docker/Dockerfile
      target: elasticsearch
      args:
        ELASTIC_VERSION: ${ELASTIC_VERSION:-9.5.3}
    # The token goes into the keystore at each start, so that it is never part of an image.
    command:
      - bash
      - -c
      - >-
        printenv SPELLOUT_TOKEN | elasticsearch-keystore add --stdin --force spellout.annotator.token
        && exec /usr/local/bin/docker-entrypoint.sh eswrapper
    environment:
      ES_JAVA_OPTS: -Xms1g -Xmx1g
      SPELLOUT_TOKEN: *token
      discovery.type: single-node
      spellout.annotator.url: http://annotator:8750
      spellout.annotator.allow_http: "true"
      xpack.security.enabled: "false"
    ports: ["127.0.0.1:9200:9200"]
    volumes: ["indices:/usr/share/elasticsearch/data"]
    healthcheck:
      test: [CMD, curl, --fail, --silent, "http://127.0.0.1:9200/_cluster/health?wait_for_status=yellow&timeout=5s"]
      interval: 10s
      start_period: 3m

  kibana:
    image: kibana:${ELASTIC_VERSION:-9.5.3}
    environment:
      ELASTICSEARCH_HOSTS: http://elasticsearch:9200
    ports: ["127.0.0.1:5601:5601"]
    healthcheck:
      test: [CMD, curl, --fail, --silent, "http://127.0.0.1:5601/api/status"]
      interval: 10s
      start_period: 5m
    depends_on:
      elasticsearch: { condition: service_healthy }

  learn:
    <<: *step
    command: [learn, /docs]

  setup:
    <<: *step
    command: [setup, wiki, --expand]
    depends_on:
      annotator: { condition: service_healthy }
      elasticsearch: { condition: service_healthy }

  index:
    <<: *step
    command: [index, wiki, /docs]
    depends_on:
      setup: { condition: service_completed_successfully }

  dashboards:
    <<: *step
    command: [dashboards, install, wiki]
    depends_on:
      index: { condition: service_completed_successfully }
      kibana: { condition: service_healthy }

volumes:
  indices:
  model:
