- id: airlock-vet
  name: Vet skills, plugins, MCP configs and agent settings
  entry: airlock vet --no-pins .
  language: python
  pass_filenames: false
  always_run: true
