- id: ngramkit
  name: ngramkit
  description: Check the spelling of Markdown, reStructuredText and HTML.
  entry: ngramkit correct --check
  language: python
  types_or: [markdown, rst, html]
  require_serial: true  # A term is taken as meant if it recurs in the files of one run.
