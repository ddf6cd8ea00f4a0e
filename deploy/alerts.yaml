# Prometheus rules for a scrape job named spellout. See docs/operations.md.
groups:
  - name: spellout
    rules:
      - alert: SpelloutDown
        expr: max(up{job="spellout"}) == 0 or absent(up{job="spellout"})
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: No annotator answers. Writes succeed, but get no meanings until one does.
      - alert: SpelloutKeeperStuck
        expr: spellout_keeper_age_seconds > 300
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: The keeper gets nothing done. `spellout status` gives the cause.
      - alert: SpelloutDocumentsPending
        # A number that falls is being worked off.
        expr: min_over_time(spellout_pending_documents[15m]) > 0 and delta(spellout_pending_documents[15m]) >= 0
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: Documents stay without meanings. The log names any that the engine refuses.
      - alert: SpelloutRefreshFailed
        expr: spellout_last_refresh{outcome=~"refused|failed"} == 1
        for: 1h
        labels: { severity: warning }
        annotations:
          summary: The last attempt to learn gave no new model. `spellout status` gives the cause.
      - alert: SpelloutReloadFailed
        expr: spellout_reload_failed == 1
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: The model folder cannot be loaded, so an earlier model serves. The log gives the cause.
      - alert: SpelloutSearchTableOld
        expr: spellout_search_table_age_seconds > 300
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: A node cannot fetch the search table, so decisions do not reach searches.
