# The globals that selene lets Lua code use.
base: lua51
globals:
  vim:
    any: true
