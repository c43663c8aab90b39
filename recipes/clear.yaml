# Clear days only.
# plates: [../footage]
out: ../out/clear
conditions:
  clear: {}
