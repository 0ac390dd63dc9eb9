- id: lacuna
  name: lacuna check
  description: Refuses tests that check nothing. It needs `lacuna` on the PATH.
  entry: lacuna check
  language: system
  types_or: [java, kotlin, go, ts, tsx, javascript, jsx, python]
  # Each run reads the whole workspace, so one is enough.
  require_serial: true
