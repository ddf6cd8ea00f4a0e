ALL-UNNAMED:
  - manage_threads
  - outbound_network
  - files:
      - relative_path: spellout
        relative_to: data
        mode: read_write
